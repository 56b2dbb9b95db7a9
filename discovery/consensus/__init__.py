"""What many answers settle on: labels, markings, and how well people agree."""
