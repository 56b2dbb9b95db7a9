"""The job that turns the answers so far into results."""

import numpy as np

from annotation import quality, verdicts
from backend.campaigns import artefacts
from backend.campaigns.explain import cases, testing
from backend.campaigns.models import Campaign
from backend.campaigns.results import RESULTS, Example, Figures, Findings, Judges
from backend.campaigns.state import State, is_prepared
from backend.jobs.running import Claim
from discovery.characterize.blind_spots import explain
from discovery.characterize.cases import Pool
from discovery.search.assessment import Assessment, assess
from discovery.search.evidence import CANT_TELL


def summarise(claim: Claim, *, campaign: int) -> None:
    found = Campaign.objects.get(pk=campaign)
    if not is_prepared(found):
        return
    if not found.crowd.fitted_answers:
        # The rate needs each verdict's weight, which a crowd has from its first refit on.
        quality.refit(found.crowd)
    state = State(found)
    assessment = assess(state.search, state.evidence(state.answered), state.opinions)
    pool = cases.pool_of(state, assessment)
    representatives = {state.row(each.position): each for each in cases.current(state)}
    marked = cases.cases_of(state, list(representatives.values()))
    explanation = explain(marked, pool, testing.stored(found), found.vocabulary)
    examples = tuple(
        Example(
            case.item,
            representatives[case.item].shown_class,
            representatives[case.item].heat_map,
            case.should_know,
            case.really_knows,
        )
        for case in marked
    )
    figures = _figures(state, assessment, pool)
    findings = Findings(figures, explanation.blind_spots, explanation.triples, examples)
    random_curve = assessment.random_curve
    arrays = {
        "labels": pool.labels,
        "error_probability": pool.error_probability,
        "flagged": pool.flagged,
        "blind_spot_ids": explanation.blind_spot_ids,
        "sample_rows": state.search.answered_sample(state.knowledge),
        "asked_rows": state.knowledge.asked,
        "verdicts": np.array([state.said[at] for at in state.answered], int),
        "sampled": np.array([state.queries[at] == "sample" for at in state.answered], bool),
        "coverage_curve": assessment.coverage_curve,
        "random_curve": np.empty(0) if random_curve is None else random_curve,
    }
    files = artefacts.save_arrays(found, arrays)
    with claim.finishing():
        artefacts.record(found, RESULTS, files, findings)


def _figures(state: State, assessment: Assessment, pool: Pool) -> Figures:
    knowledge, curve = state.knowledge, assessment.random_curve
    return Figures(
        pool_size=len(state.pool),
        asked=len(knowledge.asked),
        errors_found=int(knowledge.errors[knowledge.asked].sum()),
        cant_tell=int((knowledge.labels[knowledge.asked] == CANT_TELL).sum()),
        unconfirmed=sum(not state.verdicts[position].confirmed for position in state.answered),
        answers=verdicts.answer_count(state.campaign.crowd),
        labelled=int(knowledge.settled.sum()),
        known_errors=int(knowledge.errors.sum()),
        flagged=int(pool.flagged.sum()),
        calibrated=assessment.calibrated and state.plan.detection == "error-model",
        error_rate=assessment.error_rate,
        class_rates={state.classes[at]: rate for at, rate in assessment.class_rates.items()},
        judges=Judges(
            people=verdicts.judge_count(state.campaign.crowd),
            cross_checked=state.cross_checked,
            unchecked=sum(map(state.is_unchecked, state.verdicts.values())),
            reviewed=sum(verdict.overruled for verdict in state.verdicts.values()),
            supplied=state.supplied,
        ),
        coverage=assessment.coverage,
        random_coverage=float(curve[-1]) if curve is not None and len(curve) else None,
        discovery_ratio=assessment.discovery_ratio,
        forecast=assessment.forecast if state.plan.find else None,
        provisional=state.campaign.stage != Campaign.Stage.FINISHED,
    )
