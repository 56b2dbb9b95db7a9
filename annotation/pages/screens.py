"""Renders the task page and the instructions, for a participant or for a researcher's preview."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.content import Content
from annotation.models import Crowd, Task
from annotation.pages import payloads, practice, renditions
from annotation.pages.payloads import ClassCard, Setup, Shown
from annotation.pages.wording import words_for
from annotation.questions import Posed, posed_in, unsaved
from discovery.scenes import Box

# More classes than this are not listed in the instructions: nobody would read them.
MOST_LISTED = 30
# The umbrella and the dog in beach.svg.
EXAMPLE_HEAT = (Box(0.08, 0.2, 0.52, 0.5), Box(0.63, 0.62, 0.9, 0.9))
_IMPORT = re.compile(r'^import [^;]*? from "(.+)";', re.MULTILINE)


def preview(
    request: HttpRequest, crowd: Crowd, task: str, contents: Sequence[Content]
) -> HttpResponse:
    """The task as a participant meets it. Nothing is stored, and the crowd may be unsaved.

    The pictures travel inside the page, so the caller's permission check is the only one needed.
    """
    words = words_for(crowd, task)
    cards = payloads.class_cards(
        crowd, lambda example: renditions.data_url(bytes(example.jpeg), "jpeg")
    )
    questions = [_previewed(crowd, task, at, content) for at, content in enumerate(contents)]
    setup = Setup(
        mode="preview",
        task=task,
        heading=words.heading,
        classes=cards if task == Task.ORACLE else [],
        vocabulary=words.vocabulary,
        turn=payloads.rehearsed(questions or practice.questions(task, texts=False)),
    )
    context = instructions(crowd, task, cards, texts=any(one.text for one in contents))
    made_up = task == Task.REALLY_KNOWS and not all(one.heat_map for one in contents)
    return task_page(request, setup, context | {"made_up": made_up})


def task_page(request: HttpRequest, setup: Setup, context: dict[str, object]) -> HttpResponse:
    page = {"setup": asdict(setup), "modules": _modules()}
    return render(request, "participant/task.html", context | page)


def instructions(
    crowd: Crowd, task: str, cards: list[ClassCard], *, texts: bool
) -> dict[str, object]:
    """The context of participant/guide.html."""
    described = any(card.description or card.examples for card in cards)
    return {
        "crowd": crowd,
        "task": task,
        "texts": texts,
        "words": words_for(crowd, task),
        "guide": f"participant/guides/{task}.html",
        "cards": cards if task == Task.ORACLE and described and len(cards) <= MOST_LISTED else [],
        "example_heat": practice.made_up_heat_map(*EXAMPLE_HEAT),
    }


def shows_texts(crowd: Crowd) -> bool:
    question = posed_in(crowd, Task.ORACLE).first()
    return question is not None and not question.content.picture


@cache
def _modules() -> list[str]:
    """The static names of the task page's script and all that it imports."""
    names = ["participant/task.js"]
    for name in names:
        source = Path(str(finders.find(name))).read_text("utf-8")
        for relative in _IMPORT.findall(source):
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), relative))
            if imported not in names:
                names.append(imported)
    return names


def _previewed(crowd: Crowd, task: str, number: int, content: Content) -> Shown:
    # Through an unsaved question, so that the shortlist is shuffled as it would be.
    content = unsaved(crowd, task, Posed(number, content)).content
    picture = heatmap = ""
    if content.picture:
        picture = renditions.data_url(renditions.stored_picture(content.picture), "jpeg")
    if content.heat_map:
        heatmap = renditions.data_url(renditions.stored_heat_map(content.heat_map), "png")
    elif task == Task.REALLY_KNOWS:
        heatmap = practice.made_up_heat_map(practice.CAKE)
    return payloads.shown(f"preview-{number}", content, picture, heatmap)
