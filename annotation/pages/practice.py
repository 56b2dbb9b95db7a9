"""Practice questions and their feedback.

The material is our own and has its own classes, so it suits any study and shows none of its items.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from django.templatetags.static import static
from PIL import Image

from annotation.content import Content
from annotation.errors import InvalidAnswer
from annotation.models import Crowd, Task
from annotation.pages import renditions
from annotation.pages.payloads import ClassCard, Shown, shown
from annotation.tasks import RULES
from annotation.tasks.concepts import MARKING
from annotation.tasks.oracle import verdict_of
from discovery.scenes import Box, MarkedObject, Marking, SceneGraph, SceneObject, SceneRelation

CLASSES = [ClassCard("animal"), ClassCard("food"), ClassCard("vehicle")]
# The drawing, a sentence that stands in for it, and its class.
ITEMS = [
    ("cat", "Our cat sleeps on the windowsill all afternoon.", "animal"),
    ("bus", "The yellow bus has four new tyres and a louder horn.", "vehicle"),
    ("house", "The house has a red roof and a blue front door.", None),
]

# Where things are in party.svg.
PARTY = "birthday party"
CAKE = Box(0.385, 0.34, 0.615, 0.61)
TABLE = Box(0.27, 0.59, 0.73, 0.91)
CHAIR = Box(0.07, 0.44, 0.235, 0.92)
PRESENT = Box(0.775, 0.69, 0.935, 0.93)
BALLOONS = Box(0.735, 0.13, 0.96, 0.46)
GRAPH = SceneGraph(
    (
        SceneObject("cake", CAKE),
        SceneObject("chair", CHAIR),
        SceneObject("dog", PRESENT),
        SceneObject("table", TABLE),
    ),
    (SceneRelation(0, "on", 3),),
)
# Practice checks that the task is understood, not that a hand is steady.
ENOUGH_OVERLAP = 0.2


@dataclass(frozen=True)
class Note:
    """`right` is None for a tip, which fails nobody."""

    right: bool | None
    text: str


def questions(task: str, *, texts: bool) -> list[Shown]:
    if task == Task.ORACLE and texts:
        return [shown(f"practice-{at}", Content(text=item[1])) for at, item in enumerate(ITEMS)]
    if task == Task.ORACLE:
        return [
            shown(f"practice-{at}", Content(), _drawing(item[0])) for at, item in enumerate(ITEMS)
        ]
    if task == Task.SHOULD_KNOW:
        return [shown("practice", Content(shown_class=PARTY, graph=GRAPH), _drawing("party"))]
    content = Content(shown_class=PARTY, boxes=(CAKE,))
    return [shown("practice", content, _drawing("party"), made_up_heat_map(CAKE, CHAIR))]


def judge(task: str, answers: Sequence[object]) -> list[Note]:
    """Raises InvalidAnswer for answers that the page would never send."""
    wanted = len(ITEMS) if task == Task.ORACLE else 1
    if len(answers) != wanted:
        raise InvalidAnswer("answers", f"there must be {wanted}")
    stand_in = Crowd(classes=[card.name for card in CLASSES])
    cleaned = [RULES[task].clean(stand_in, answer) for answer in answers]
    if task == Task.ORACLE:
        return [
            Note(answer == verdict_of(label), _why(thing, label))
            for answer, (thing, _, label) in zip(cleaned, ITEMS, strict=True)
        ]
    marking = MARKING.validate_python(cleaned[0])
    return _judge_should(marking) if task == Task.SHOULD_KNOW else _judge_really(marking)


@cache
def made_up_heat_map(*hot: Box) -> str:
    """The URL of a heat map that is bright inside these boxes."""
    down, across = np.mgrid[0:1:72j, 0:1:96j]
    heat = np.zeros_like(down)
    for box in hot:
        x = (2 * across - box.left - box.right) / (box.right - box.left)
        y = (2 * down - box.top - box.bottom) / (box.bottom - box.top)
        heat = np.maximum(heat, np.exp(-0.6 * (x**2 + y**2) ** 1.5))
    grey = Image.fromarray((255 * heat).astype(np.uint8))
    return renditions.data_url(renditions.heat_png(grey), "png")


def _why(thing: str, label: str | None) -> str:
    if label is None:
        return f"A {thing} is not an animal, food or a vehicle: choose “None of these”."
    return f"The {thing} belongs under “{label}”."


def _judge_should(marking: Marking) -> list[Note]:
    concepts = [*marking.objects, *marking.relations]
    notes = [
        Note(
            all(one.name.casefold() != "dog" for one in marking.objects),
            "There is no dog: that box holds a present. Mark it wrong, or correct its name.",
        ),
        _judge_ratings(marking),
        Note(
            0 < sum(one.indispensable for one in concepts) <= 3,
            "Tick “Needed” for just a few things. Here the cake alone would do.",
        ),
    ]
    if _boxed(marking, BALLOONS):
        return [*notes, Note(True, "You added the balloons, which the computer had missed.")]
    return [*notes, Note(None, "The computer missed the balloons. Drag a box to add such things.")]


def _judge_really(marking: Marking) -> list[Note]:
    return [
        Note(bool(_boxed(marking, CAKE)), "The cake is bright on the heat map, so it needs a box."),
        Note(
            bool(_boxed(marking, CHAIR)),
            "The chair is bright too. It needs a box, though it has little to do with a party.",
        ),
        Note(
            not _boxed(marking, BALLOONS) and not _boxed(marking, PRESENT),
            "The balloons and the present are dark on the heat map, so they get no box.",
        ),
        _judge_ratings(marking),
    ]


def _judge_ratings(marking: Marking) -> Note:
    cake, chair = _boxed(marking, CAKE), _boxed(marking, CHAIR)
    return Note(
        cake is not None and (chair is None or cake.rating > chair.rating),
        "A cake with candles shows a birthday party far more than a chair does: rate it higher.",
    )


def _boxed(marking: Marking, box: Box) -> MarkedObject | None:
    near = [one for one in marking.objects if one.box.overlap(box) >= ENOUGH_OVERLAP]
    return max(near, key=lambda one: one.box.overlap(box), default=None)


def _drawing(name: str) -> str:
    return static(f"participant/practice/{name}.svg")
