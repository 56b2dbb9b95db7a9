"""Everything that a browser is told. Fields are copied one by one, so nothing leaks by default.

frontend/static/participant/types.js describes the same shapes.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from annotation.content import Content
from annotation.leases import Outcome, Work
from annotation.models import Crowd, Participant, Slot
from annotation.models.participant import TRUSTED_SOURCES
from annotation.pages.models import Example
from discovery.scenes import Box, SceneGraph


@dataclass(frozen=True)
class ShownObject:
    name: str
    box: Box
    attributes: tuple[str, ...]


@dataclass(frozen=True)
class ShownRelation:
    subject: int
    predicate: str
    object: int


@dataclass(frozen=True)
class Draft:
    revision: int
    work: object


@dataclass(frozen=True)
class Shown:
    """A question. `picture` and `heatmap` are URLs."""

    key: str
    text: str
    picture: str
    shortlist: tuple[str, ...]
    label: str
    objects: list[ShownObject]
    relations: list[ShownRelation]
    heatmap: str
    regions: tuple[Box, ...]
    draft: Draft | None


@dataclass(frozen=True)
class Turn:
    status: Outcome
    questions: list[Shown]
    done: int
    # None for the researcher, who may answer any number.
    share: int | None
    may_finish: bool = False


@dataclass(frozen=True)
class ClassCard:
    name: str
    description: str = ""
    examples: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Setup:
    mode: Literal["live", "practice", "preview"]
    task: str
    heading: str
    classes: list[ClassCard]
    turn: Turn
    vocabulary: tuple[str, ...] = ()
    home: str = ""
    token: str = ""


def shown(
    key: str, content: Content, picture: str = "", heatmap: str = "", draft: Draft | None = None
) -> Shown:
    graph = content.graph or SceneGraph()
    return Shown(
        key=key,
        text=content.text,
        picture=picture,
        shortlist=content.shortlist,
        label=content.shown_class,
        objects=[ShownObject(one.name, one.box, one.attributes) for one in graph.objects],
        relations=[ShownRelation(r.subject, r.predicate, r.object) for r in graph.relations],
        heatmap=heatmap,
        regions=content.boxes,
        draft=draft,
    )


def turn_of(participant: Participant, work: Work, home: str) -> Turn:
    share = None if participant.source in TRUSTED_SOURCES else work.share
    questions = [_leased(slot, home) for slot in work.slots]
    return Turn(work.outcome, questions, work.done, share, work.may_complete)


def rehearsed(questions: list[Shown]) -> Turn:
    """The turn of a practice or a preview, which holds all its questions at once."""
    return Turn(Outcome.WORKING, questions, 0, len(questions))


def class_cards(crowd: Crowd, url_of: Callable[[Example], str]) -> list[ClassCard]:
    examples = defaultdict(list)
    for example in crowd.examples.defer("jpeg") if crowd.pk else ():
        examples[example.class_name].append(url_of(example))
    return [
        ClassCard(name, crowd.descriptions.get(name, ""), tuple(examples[name]))
        for name in crowd.classes
    ]


def _leased(slot: Slot, home: str) -> Shown:
    key, content = slot.question.token, slot.question.content
    return shown(
        key,
        content,
        picture=f"{home}pictures/{key}/" if content.picture else "",
        heatmap=f"{home}heat-maps/{key}/" if content.heat_map else "",
        draft=Draft(slot.draft_revision, slot.draft) if slot.draft is not None else None,
    )
