"""The ways in which a participant's request can fail. Each message is written for them."""

from discovery.errors import InputError


class Refused(InputError):
    """The person may not do this, or not yet."""


class InvalidAnswer(InputError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(f"{field}: {problem}")
        self.field = field


class TryAgain(InputError):
    """A platform did not answer. Nothing has changed, and the same request may soon work."""
