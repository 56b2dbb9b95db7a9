"""How quickly the participant's pages respond."""
