"""What the two concept tasks share: an answer is a set of boxed, named and rated concepts."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, StrictBool, StringConstraints, TypeAdapter, model_validator

from annotation.errors import InvalidAnswer
from annotation.models import Crowd, Question
from annotation.tasks.rules import Form, Given, Json, Settlement, parse
from discovery.characterize.names import BUILT_IN, LITERAL, Vocabulary
from discovery.consensus.markings import merge
from discovery.scenes import HIGHEST_RATING, LONGEST_NAME, LOWEST_RATING, Marking

MARKING = TypeAdapter(Marking)
MOST_CONCEPTS = 50

_Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=LONGEST_NAME, pattern=r"^\P{Cc}*$"
    ),
]
# PostgreSQL cannot store a NUL.
_Reason = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=256, pattern=r"^[^\x00]*$")
]
_Edge = Annotated[float, Field(ge=0, le=1, strict=True)]
_Position = Annotated[int, Field(ge=0, strict=True)]


class _Box(Form):
    left: _Edge
    top: _Edge
    right: _Edge
    bottom: _Edge

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if self.right <= self.left or self.bottom <= self.top:
            raise ValueError("a box needs a width and a height")
        return self


class _Judged(Form):
    rating: int = Field(ge=LOWEST_RATING, le=HIGHEST_RATING, strict=True)
    indispensable: StrictBool = False
    reason: _Reason = ""


class _Object(_Judged):
    name: _Name
    box: _Box
    attributes: list[_Name] = Field(default=[], max_length=10)


class _Relation(_Judged):
    subject: _Position
    predicate: _Name
    object: _Position


class Concepts(Form):
    objects: list[_Object] = Field(default=[], max_length=MOST_CONCEPTS)
    relations: list[_Relation] = Field(default=[], max_length=MOST_CONCEPTS)
    nothing: StrictBool = False


def read(body: object) -> Concepts:
    concepts = parse(Concepts, body)
    for at, relation in enumerate(concepts.relations):
        for end, position in [("subject", relation.subject), ("object", relation.object)]:
            if position >= len(concepts.objects):
                raise InvalidAnswer(f"relations.{at}.{end}", "there is no such object")
        if relation.subject == relation.object:
            raise InvalidAnswer(f"relations.{at}.object", "a relation joins two different objects")
    return concepts


def vocabulary_of(crowd: Crowd) -> Vocabulary:
    return LITERAL if crowd.shows_texts else BUILT_IN


def settle(crowd: Crowd, question: Question, answers: Sequence[Given]) -> Settlement:
    wanted = max(crowd.concept_answers - len(answers), 0)
    if not answers:
        return Settlement(None, 0, wanted)
    marking = merge(
        [MARKING.validate_python(answer.body) for answer in answers], vocabulary_of(crowd)
    )
    return Settlement(MARKING.dump_python(marking, mode="json"), 1, wanted)


def unanswerable() -> Json:
    return {"people": 0}
