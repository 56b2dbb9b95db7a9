"""The researcher's side of the crowd: links, Prolific studies, pay and quality."""
