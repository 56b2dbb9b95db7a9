"""The pool laid flat, along the two main axes of the space in which coverage is measured."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from backend.campaigns import artefacts
from backend.campaigns.provenance import SEARCH
from backend.campaigns.results import Results
from discovery.arrays import Floats
from discovery.search.projection import subset

FEWEST_ITEMS = 10
MOST_ITEMS = 2_500
MOST_ERRORS = 500
MOST_NAMES = 8
# In percent of the map: the room that a class's name needs across and down.
NAME_ROOM = (24, 7)


@dataclass(frozen=True)
class Name:
    text: str
    left: float
    top: float


@dataclass(frozen=True)
class PoolMap:
    """Each kind of item is one SVG path of dots, on a square of side 1,000."""

    others: str
    flagged: str
    uncovered: str
    covered: str
    errors: str
    names: list[Name]
    # Whether only a sample of the pool is drawn.
    thinned: bool


def pool_map(results: Results) -> PoolMap | None:
    size = len(results.positions)
    search = artefacts.read(results.campaign, SEARCH)
    if size < FEWEST_ITEMS or search is None:
        return None
    points = search.arrays["points"]
    if points.shape[1] < 2:
        return None
    random = np.random.default_rng(0)
    rows, errors = subset(size, MOST_ITEMS, random), np.flatnonzero(results.errors)
    # The points are in kernel widths.
    covered = np.isfinite(KDTree(points[errors]).query(points[rows], distance_upper_bound=1)[0])
    shown_errors = errors[subset(len(errors), MOST_ERRORS, random)]
    low, high = np.quantile(points[rows, :2], [0.002, 0.998], axis=0)
    places, error_places = (
        np.clip(4 + 92 * (points[each, :2] - low) / np.maximum(high - low, 1e-9), 1, 99)
        for each in (rows, shown_errors)
    )
    flagged = results.flagged[rows]
    predicted = results.predicted[rows]
    names: list[Name] = []
    for at in np.argsort(-np.bincount(predicted), kind="stable")[:MOST_NAMES]:
        if (predicted == at).any():
            left, top = np.clip(np.median(places[predicted == at], axis=0), [12, 5], [88, 97])
            if all(
                abs(left - name.left) > NAME_ROOM[0] or abs(top - name.top) > NAME_ROOM[1]
                for name in names
            ):
                names.append(Name(results.classes[at], round(float(left)), round(float(top))))
    return PoolMap(
        others=_dots(places[~flagged]),
        flagged=_dots(places[flagged]),
        uncovered=_dots(places[~covered]),
        covered=_dots(places[covered]),
        errors=_dots(error_places),
        names=names,
        thinned=size > MOST_ITEMS or len(errors) > MOST_ERRORS,
    )


def _dots(places: Floats) -> str:
    return "".join(f"M{x} {y}h.1" for x, y in (10 * places).round().astype(int).tolist())
