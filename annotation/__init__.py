"""The participant's side: entry, consent, questions, slots, answers, quality and pay."""
