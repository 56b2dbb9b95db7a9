"""A campaign's results as last summarised: what the pages, the API and the files all read."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from backend.campaigns import artefacts
from backend.campaigns.models import Campaign, CampaignArtefact
from backend.datasets.artefacts import Arrays, Format
from discovery.arrays import Bools, Floats, Ints
from discovery.characterize.results import BlindSpot, Triple
from discovery.scenes import Marking
from discovery.search.assessment import Forecast
from discovery.search.evidence import CANT_TELL, NONE_OF_THESE
from discovery.search.rate import Rate

SPECIAL_LABELS = {NONE_OF_THESE: "none of these", CANT_TELL: "can't tell"}


@dataclass(frozen=True)
class Figures:
    pool_size: int
    # Find's questions that have a verdict, and of those: the errors, the ones that nobody could
    # tell, and the ones that await another person's answer.
    asked: int
    errors_found: int
    cant_tell: int
    unconfirmed: int
    answers: int
    # Pool items whose label is known by any means, and the errors among them.
    labelled: int
    known_errors: int
    flagged: int
    # False when no random sample stands behind the error probabilities.
    calibrated: bool
    error_rate: Rate | None
    class_rates: dict[str, Rate]
    coverage: float
    # What as many random questions would probably have covered.
    random_coverage: float | None
    discovery_ratio: float | None
    forecast: Forecast | None
    # Whether the campaign was still running.
    provisional: bool


@dataclass(frozen=True)
class Example:
    """A representative with what people marked on it. `row` is its row in the pool."""

    row: int
    shown_class: str
    heat_map: str
    should_know: Marking | None
    really_knows: Marking | None


@dataclass(frozen=True)
class Findings:
    figures: Figures
    blind_spots: tuple[BlindSpot, ...]
    triples: tuple[Triple, ...]
    examples: tuple[Example, ...]


def _with_tests_of_any_change(value: Any, arrays: Arrays) -> tuple[Any, Arrays]:
    """Version 1's masking tests counted any change of prediction."""

    def upgraded(finding: Any) -> Any:
        evidence = finding["evidence"]
        masking = evidence["masking"] and {**evidence["masking"], "any_change": True}
        return {**finding, "evidence": {**evidence, "masking": masking}}

    spots = [
        {**upgraded(spot), "triples": list(map(upgraded, spot["triples"]))}
        for spot in value["blind_spots"]
    ]
    return {**value, "blind_spots": spots, "triples": list(map(upgraded, value["triples"]))}, arrays


RESULTS = Format(
    "results",
    Findings,
    (
        *("labels", "error_probability", "flagged", "blind_spot_ids", "sample_rows"),
        *("asked_rows", "sampled", "coverage_curve", "random_curve"),
    ),
    upgrades=(_with_tests_of_any_change,),
)


@dataclass(frozen=True)
class Results(Findings):
    campaign: Campaign
    made_at: datetime
    # One entry for each pool row. A label is a class, or a code of discovery.search.evidence.
    positions: Ints
    predicted: Ints
    confidence: Floats
    labels: Ints
    error_probability: Floats
    flagged: Bools
    # A blind spot's id, or 0.
    blind_spot_ids: Ints
    # The rows of the random sample, including those that the search came to first.
    sample_rows: Ints
    # One entry for each of Find's answered questions, in the order asked.
    asked_rows: Ints
    sampled: Bools
    coverage_curve: Floats
    # Empty where it cannot be estimated.
    random_curve: Floats

    @cached_property
    def classes(self) -> list[str]:
        return list(self.campaign.dataset.classes)

    @cached_property
    def known(self) -> Bools:
        return self.labels >= NONE_OF_THESE

    @cached_property
    def errors(self) -> Bools:
        """The items known to be errors."""
        wrong: Bools = self.labels != self.predicted
        return self.known & wrong

    @property
    def tested_any_change(self) -> bool:
        """Whether the causes were tested by version 0.1.0's weaker rule."""
        tests = (spot.evidence.masking for spot in self.blind_spots)
        return any(test.any_change for test in tests if test)

    def label(self, row: int) -> str:
        """Empty unless known."""
        label = int(self.labels[row])
        return self.classes[label] if label >= 0 else SPECIAL_LABELS.get(label, "")

    def is_error(self, row: int) -> bool | None:
        return bool(self.errors[row]) if self.known[row] else None


def results_of(campaign: Campaign) -> Results | None:
    """None until the campaign has been prepared and summarised once."""
    stored, pool = artefacts.find(campaign, RESULTS), artefacts.read(campaign, artefacts.POOL)
    if stored is None or pool is None:
        return None
    results = RESULTS.read(stored)
    return Results(
        **vars(results.value),
        campaign=campaign,
        made_at=stored.made_at,
        **{name: pool.arrays[name] for name in ("positions", "predicted", "confidence")},
        **results.arrays,
    )


def changing_files() -> list[str]:
    """The files that a running campaign soon replaces, and then removes."""
    current = CampaignArtefact.objects.filter(kind__in=[RESULTS.name, artefacts.OPINIONS.name])
    return [file for files in current.values_list("files", flat=True) for file in files.values()]
