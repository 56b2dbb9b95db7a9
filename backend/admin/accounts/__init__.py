"""One's own password and API tokens, and the administrator's list of researchers."""
