"""What a comparison found, and its files."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields

from backend.campaigns.results import SPECIAL_LABELS
from backend.datasets.artefacts import Format
from backend.datasets.computed import LOOKUP
from backend.datasets.contents import keys_at
from backend.loop.models import Comparison
from backend.reports.files import CSV, JSON
from backend.reports.spreadsheet import csv_chunks
from backend.reports.tables import Row
from discovery.loop.overall import Overall
from discovery.loop.spots import SpotChange


@dataclass(frozen=True)
class BlindSpotChange(SpotChange):
    blind_spot: int
    title: str


@dataclass(frozen=True)
class ClassChange(SpotChange):
    """The errors that wrongly say this class."""

    prediction: str


@dataclass(frozen=True)
class Compared:
    campaign: int
    simulated: bool
    old_version: str
    new_version: str
    # Whether the new version is worse overall, or a blind spot has grown.
    regression: bool
    # None without a random sample.
    overall: Overall | None
    blind_spots: tuple[BlindSpotChange, ...]
    classes: tuple[ClassChange, ...]
    # The labelled items that both versions were judged on.
    judged: int
    retrained_on: int
    # Items that would be in the new version's pool, and were not in the audited one.
    newly_confident: int
    warnings: tuple[str, ...]

    @property
    def headline(self) -> str:
        if (overall := self.overall) is None:
            return "Nothing can be said overall: there is no random sample to judge on."
        verdict = "No clear difference" if overall.verdict == "undecided" else overall.verdict
        change, low, high = (100 * each for each in (overall.change, overall.low, overall.high))
        return (
            f"{verdict.capitalize()} overall: of {overall.items:,} random items of the audited "
            f"pool, the old version is wrong on {overall.wrong_before:,} and the new on "
            f"{overall.wrong_now:,} ({change:+.0f} points, 95% interval {low:+.0f} to {high:+.0f}; "
            f"p = {overall.p_value:.2g})."
        )


COMPARED = Format("comparison", Compared, ("retrained_on", "judged"))
SPOT_COLUMNS = ("blind_spot", "title", *(field.name for field in fields(SpotChange)))
ITEM_COLUMNS = ("id", "label", "old_prediction", "new_prediction", "change", "in_sample")
# By whether the old version is right, and whether the new one is.
CHANGES = {
    (False, True): "corrected",
    (True, False): "broken",
    (False, False): "still wrong",
    (True, True): "still right",
}


def outcome_of(comparison: Comparison) -> Compared | None:
    """None until its jobs are done."""
    return None if comparison.value is None else COMPARED.read(comparison).value


def _item_rows(comparison: Comparison) -> Iterator[Row]:
    dataset = comparison.campaign.dataset
    names = dict(enumerate(dataset.classes)) | SPECIAL_LABELS
    judged = COMPARED.read(comparison).arrays["judged"]
    for start in range(0, len(judged), LOOKUP):
        batch = judged[start : start + LOOKUP]
        keys = keys_at(dataset, batch[:, 0].tolist())
        for key, (_, label, old, new, sampled) in zip(keys, batch.tolist(), strict=True):
            change = CHANGES[old == label, new == label]
            cells = (key, names[label], names[old], names[new], change, bool(sampled))
            yield dict(zip(ITEM_COLUMNS, cells, strict=True))


# Each file's content type and its content.
FILES: dict[str, tuple[str, Callable[[Comparison, Compared], Iterable[bytes]]]] = {
    "comparison.json": (JSON, lambda _, outcome: [COMPARED.adapter.dump_json(outcome, indent=2)]),
    "blind_spot_changes.csv": (
        CSV,
        lambda _, outcome: csv_chunks(SPOT_COLUMNS, map(vars, outcome.blind_spots)),
    ),
    "item_changes.csv": (CSV, lambda of, _: csv_chunks(ITEM_COLUMNS, _item_rows(of))),
}
