"""Charts as SVG with no inline style.

Places are percentages of the plot, so that a chart fills any width and its text keeps its size.
"""

from dataclasses import dataclass
from math import ceil, floor, log10

import numpy as np
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from backend.campaigns.results import Results
from backend.reports.wording import counted, percent
from discovery.arrays import Floats

MOST_POINTS = 300
BINS = 20


@dataclass(frozen=True)
class Tick:
    place: float
    label: str


@dataclass(frozen=True)
class Line:
    style: str
    label: str
    points: str


@dataclass(frozen=True)
class Bar:
    style: str
    label: str
    left: float
    width: float
    top: float


class Axis:
    """From zero to a round number, with round ticks."""

    def __init__(self, most: float, *, shares: bool = False) -> None:
        most = max(most, 0.01 if shares else 1)
        unit = 10.0 ** floor(log10(most / 4))
        step = next(unit * times for times in (1, 2, 5, 10) if most / (unit * times) <= 5)
        step = step if shares else max(step, 1)
        steps = ceil(round(most / step, 6))
        self.end = step * steps
        self.ticks = [
            Tick(round(100 * at / steps, 2), percent(at * step) if shares else f"{at * step:,.0f}")
            for at in range(steps + 1)
        ]

    def place(self, value: float) -> float:
        return round(100 * float(value) / self.end, 2)


def progress_chart(results: Results) -> SafeString:
    """Errors found and coverage against questions, each beside what random questions give."""
    asked, rate = len(results.asked_rows), results.figures.error_rate
    if not asked:
        return SafeString()
    found: dict[str, Floats] = {
        "ours": np.cumsum(results.errors[results.asked_rows], dtype=np.float64)
    }
    if rate:
        # Nobody would ask about an item whose label came from elsewhere.
        elsewhere = results.known.copy()
        elsewhere[results.asked_rows] = False
        errors = rate.estimate * len(elsewhere) - results.errors[elsewhere].sum()
        found["random"] = max(errors, 0) / (~elsewhere).sum() * np.arange(1, asked + 1)
    covered = {"ours": results.coverage_curve}
    if len(results.random_curve):
        covered["random"] = results.random_curve
    charts = [_curves("Errors found", found, False), _curves("Coverage", covered, True)]
    return render_to_string("report/progress.html", {"charts": charts})


def histogram(confidences: Floats, threshold: float | None = None) -> SafeString:
    counts, edges = np.histogram(np.clip(confidences, 0, 1), BINS, (0, 1))
    up = Axis(counts.max())
    bars = [
        Bar(
            "ours" if threshold is None or (low + high) / 2 > threshold else "random",
            f"{percent(low)} to {percent(high)}: {counted(count, 'item')}",
            round(100 * low + 0.2, 2),
            100 / BINS - 0.4,
            up.place(count),
        )
        for count, low, high in zip(counts.tolist(), edges[:-1], edges[1:], strict=True)
    ]
    context = {
        "title": "Items by confidence",
        "summary": f"A histogram of {counted(len(confidences), 'confidence')}",
        "across": Axis(1, shares=True),
        "across_title": "Confidence",
        "up": up,
        "bars": bars,
        "mark": threshold and Tick(100 * threshold, f"Threshold {percent(threshold)}"),
    }
    return render_to_string("report/chart.html", context)


def _curves(title: str, curves: dict[str, Floats], shares: bool) -> SafeString:
    asked = len(curves["ours"])
    across, up = Axis(asked), Axis(max(curve.max() for curve in curves.values()), shares=shares)
    steps = np.unique(np.linspace(0, asked - 1, MOST_POINTS).round().astype(int)).tolist()
    names = {"ours": "This campaign", "random": "Random questions, estimated"}
    lines = []
    for style, curve in curves.items():
        points = [f"{across.place(step + 1)},{up.place(curve[step])}" for step in steps]
        end = percent(curve[-1]) if shares else f"{curve[-1]:,.0f}"
        lines.append(Line(style, f"{names[style]}: {end}", " ".join(["0,0", *points])))
    context = {
        "title": title,
        "summary": f"{title} after {counted(asked, 'question')}. {lines[0].label}",
        "across": across,
        "across_title": "Questions",
        "up": up,
        "lines": lines,
    }
    return render_to_string("report/chart.html", context)
