"""What every task's module provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from annotation.errors import InvalidAnswer
from annotation.models import Crowd, Question

Json = dict[str, Any]


@dataclass(frozen=True)
class Given:
    """A stored answer, and how often its participant is right."""

    body: Json
    accuracy: float


@dataclass(frozen=True)
class Settlement:
    verdict: Json | None
    confidence: float
    # How many more answers to ask for now. With none, the verdict is settled.
    wanted: int
    log_ratio: float | None = None
    # Whether the verdict is sure enough to be reported. None leaves that to its being settled.
    sure: bool | None = None

    @property
    def is_confirmed(self) -> bool:
        return not self.wanted if self.sure is None else self.sure


class Rules(Protocol):
    # How many questions a participant holds at once.
    HELD: int

    def clean(self, crowd: Crowd, body: object) -> Json:
        """The answer as it is stored. Raises InvalidAnswer."""

    def settle(self, crowd: Crowd, question: Question, answers: Sequence[Given]) -> Settlement: ...

    def unanswerable(self) -> Json:
        """The verdict on a question that nobody could answer."""


class Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


_Form = TypeVar("_Form", bound=Form)


def parse(form: type[_Form], body: object) -> _Form:
    try:
        return form.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "answer"
        raise InvalidAnswer(field, first["msg"].removeprefix("Value error, ")) from None
