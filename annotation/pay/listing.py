"""A study as Prolific is told of it."""

from math import ceil, sqrt
from typing import Any

from annotation.models import CONCEPT_TASKS, Study, Task
from annotation.pay.costs import MOST_AT_ONCE

# A campaign's studies are listed side by side, and people must be able to tell them apart.
_NAME: dict[str, str] = {
    Task.ORACLE: "choose labels",
    Task.SHOULD_KNOW: "mark what matters",
    Task.REALLY_KNOWS: "mark what is highlighted",
}
_WHAT: dict[str, str] = {
    Task.ORACLE: "You will see a series of items, and choose what each one is.",
    Task.SHOULD_KNOW: "You will look at pictures, and rate which things in them matter.",
    Task.REALLY_KNOWS: "You will look at pictures, and box and name their highlighted parts.",
}
_WHAT_IN_TEXTS = _WHAT | {
    Task.SHOULD_KNOW: "You will read texts, and mark and rate the words that matter.",
    Task.REALLY_KNOWS: "You will read texts, and mark and rate their highlighted words.",
}
_HOW = "It starts with short instructions and a practice round, and asks for no personal details."


def fields(study: Study) -> dict[str, Any]:
    minutes, oracle = study.minutes, study.task == Task.ORACLE
    what = _WHAT_IN_TEXTS if study.funding.crowd.shows_texts else _WHAT
    return {
        "name": f"{study.funding.crowd.title}: {_NAME[study.task]}",
        "internal_name": study.internal_name,
        "description": f"{what[study.task]} {_HOW}",
        "external_study_url": study.url,
        "prolific_id_option": "url_parameters",
        "completion_codes": [
            {
                "code": study.link.completion_code,
                "code_type": "COMPLETED",
                # Codes get passed around, so approval goes by our own records.
                "actions": [{"action": "MANUALLY_REVIEW"}],
            },
            {
                "code": study.return_code,
                "code_type": "NO_CONSENT",
                "actions": [
                    {
                        "action": "REQUEST_RETURN",
                        "return_reason": "Did not consent, pass the practice or qualify.",
                    }
                ],
            },
        ],
        "total_available_places": study.places,
        "estimated_completion_time": minutes,
        # Prolific's own least allowance, and half as much again.
        "maximum_allowed_time": ceil(1.5 * (2 + 2 * minutes + 2 * sqrt(minutes))),
        "reward": study.reward,
        "device_compatibility": ["desktop", "tablet", "mobile"],
        "filters": _filters(study),
        **({"submissions_config": {"max_concurrent_submissions": MOST_AT_ONCE}} if oracle else {}),
    }


def _filters(study: Study) -> list[dict[str, Any]]:
    funding = study.funding
    # Whoever did an earlier study of this kind has seen the same pictures and questions.
    alike = CONCEPT_TASKS if study.task in CONCEPT_TASKS else [study.task]
    earlier = funding.studies.filter(link__task__in=alike).exclude(status__in=["", "UNPUBLISHED"])
    blocked = [*funding.blocked_studies, *earlier.values_list("external_id", flat=True)]
    rate = {"lower": funding.least_approval_rate, "upper": 100}
    filters: list[dict[str, Any]] = [{"filter_id": "approval_rate", "selected_range": rate}]
    if blocked:
        filters.append({"filter_id": "previous_studies_blocklist", "selected_values": blocked})
    return filters
