"""Results as rows, which the CSV files and the API's pages both show."""

import json
from collections.abc import Iterator
from itertools import islice

import numpy as np

from annotation import verdicts
from annotation.models import Task
from annotation.tasks.oracle import CANT_TELL
from annotation.verdicts import RawAnswer
from backend.campaigns.models import Campaign
from backend.campaigns.results import SPECIAL_LABELS, Results
from backend.datasets.contents import keys_at
from discovery.arrays import Ints
from discovery.search import evidence

Row = dict[str, str | int | float | bool | None]

QUERY_COLUMNS = ("rank", "id", "prediction", "confidence", "label", "is_error", "drawn_by")
ITEM_COLUMNS = (
    *("id", "prediction", "confidence", "label"),
    *("error_probability", "flagged", "blind_spot"),
)
ANSWER_COLUMNS = (
    *("id", "task", "purpose", "participant", "source"),
    *("answer", "seconds", "given_at", "excluded"),
)
AT_ONCE = 900


def query_rows(results: Results, places: Ints | None = None) -> Iterator[Row]:
    """Find's questions at those places in the order asked, counted from 0; by default all."""
    places = np.arange(len(results.asked_rows)) if places is None else places
    rows = results.asked_rows[places]
    for place, row, item in zip(places.tolist(), rows, _items(results, rows), strict=True):
        yield {
            "rank": place + 1,
            **item,
            "label": results.label(row),
            "is_error": results.is_error(row),
            "drawn_by": "sample" if results.sampled[place] else "search",
        }


def item_rows(results: Results, rows: Ints | None = None) -> Iterator[Row]:
    """The pool's items in those rows; by default all."""
    rows = np.arange(len(results.positions)) if rows is None else rows
    for row, item in zip(rows, _items(results, rows), strict=True):
        yield {
            **item,
            "label": results.label(row) if results.known[row] else None,
            "error_probability": round(float(results.error_probability[row]), 4),
            "flagged": bool(results.flagged[row]),
            "blind_spot": int(results.blind_spot_ids[row]) or None,
        }


def answer_rows(campaign: Campaign, answers: Iterator[RawAnswer] | None = None) -> Iterator[Row]:
    """Those raw answers; by default all, oldest first."""
    answers = verdicts.raw_answers(campaign.crowd) if answers is None else answers
    # A simulated participant's times would only be the computer's.
    timed = not campaign.crowd.simulated
    while batch := list(islice(answers, AT_ONCE)):
        keys = keys_at(campaign.dataset, [answer.subject for answer in batch])
        for key, answer in zip(keys, batch, strict=True):
            yield {
                "id": key,
                "task": answer.task,
                "purpose": answer.purpose,
                "participant": answer.participant,
                "source": answer.source,
                "answer": _said(answer),
                "seconds": round(answer.seconds, 1) if timed else None,
                "given_at": answer.given_at.isoformat(timespec="seconds") if timed else None,
                "excluded": answer.excluded,
            }


def _items(results: Results, rows: Ints) -> Iterator[Row]:
    for start in range(0, len(rows), AT_ONCE):
        batch = rows[start : start + AT_ONCE]
        keys = keys_at(results.campaign.dataset, results.positions[batch].tolist())
        columns = (results.predicted[batch].tolist(), results.confidence[batch].tolist())
        for key, predicted, confidence in zip(keys, *columns, strict=True):
            yield {
                "id": key,
                "prediction": results.classes[predicted],
                "confidence": round(confidence, 8),
            }


def _said(answer: RawAnswer) -> str:
    if answer.task != Task.ORACLE:
        return json.dumps(answer.body, ensure_ascii=False, sort_keys=True)
    other = evidence.CANT_TELL if answer.body == CANT_TELL else evidence.NONE_OF_THESE
    return str(answer.body.get("label", SPECIAL_LABELS[other]))
