"""The one exception whose message is meant for the user."""


class InputError(Exception):
    """A mistake that the user can put right. The message names the cause and the place."""
