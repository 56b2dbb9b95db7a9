"""The job that sets a new version's predictions against the old one's, on the known labels."""

from functools import partial

import numpy as np
from django.db import transaction

from backend.campaigns.launching import pool_positions
from backend.campaigns.preparing import known_labels
from backend.campaigns.results import Results
from backend.datasets import storage
from backend.datasets.artefacts import stored_arrays
from backend.datasets.importing import preparing
from backend.datasets.models import Classifier
from backend.jobs.models import Job
from backend.jobs.running import Claim
from backend.loop.comparing.outcome import COMPARED, BlindSpotChange, ClassChange, Compared
from backend.loop.comparing.request import CLASSIFY, stored_predictions
from backend.loop.finished import final_results
from backend.loop.models import Comparison
from backend.reports.wording import counted
from discovery.arrays import Bools, Floats, Ints
from discovery.characterize.findings import Sign
from discovery.errors import InputError
from discovery.loop.overall import overall
from discovery.loop.spots import Kind, spot_change
from discovery.loop.versions import Pair, Version, as_confident
from discovery.search.evidence import CANT_TELL, NONE_OF_THESE


def judge(claim: Claim, *, comparison: int) -> None:
    found = Comparison.objects.filter(pk=comparison, value__isnull=True).first()
    if found is None:
        return
    chunks = Job.objects.filter(topic=found.topic, kind=CLASSIFY.name)
    if chunks.exclude(state=Job.State.DONE).exists():
        return
    campaign, classifier = found.campaign, found.classifier
    results, seen = final_results(campaign), stored_arrays(found)["retrained_on"]
    predicted, confidence, probabilities = _predictions(classifier)
    pair = _pair(results, predicted, confidence, seen)
    if not pair.judged.any():
        raise InputError(
            "No labelled item is left to judge on: each was used for retraining, or has no "
            "prediction from the new version."
        )

    # Without its training items, the new version is fit for a follow-up campaign to audit.
    replaced = stored_predictions(classifier)
    preparing.store_predictions(
        classifier, np.where(seen, -1, predicted), np.where(seen, np.nan, confidence), probabilities
    )
    newly_confident = np.setdiff1d(pool_positions(classifier, campaign.plan), results.positions)
    whole, spots = overall(pair), _blind_spots(results, pair)
    worse = whole is not None and whole.verdict == "worse"
    outcome = Compared(
        campaign=campaign.pk,
        simulated=campaign.crowd.simulated,
        old_version=campaign.classifier.name,
        new_version=classifier.name,
        regression=worse or any(spot.verdict == "grown" for spot in spots),
        overall=whole,
        blind_spots=spots,
        classes=_classes(results, pair),
        judged=int(pair.judged.sum()),
        retrained_on=int(seen.sum()),
        newly_confident=len(newly_confident),
        warnings=(*found.notices, *_warnings(results, pair)),
    )
    columns = [np.arange(len(seen)), pair.labels, pair.old.predicted, predicted, pair.sampled]
    judged = np.column_stack([column[pair.judged] for column in columns])
    files = found.files | storage.save_arrays(found.folder, {"judged": judged})
    with claim.finishing():
        classifier.save()
        COMPARED.store(found, files, outcome)
        for name in set(replaced) - set(stored_predictions(classifier)):
            transaction.on_commit(partial(storage.remove, name))


def _predictions(classifier: Classifier) -> tuple[Ints, Floats, Floats | None]:
    """With the probabilities only if they have yet to be stored."""
    if classifier.predicted:
        load = storage.load_array
        return load(classifier.predicted), load(classifier.confidence), None
    probabilities = preparing.computed_probabilities(classifier)
    return probabilities.argmax(axis=1), probabilities.max(axis=1), probabilities


def _pair(results: Results, predicted: Ints, confidence: Floats, seen: Bools) -> Pair:
    campaign, positions = results.campaign, results.positions
    threshold, audited = campaign.plan.threshold, campaign.classifier
    old = Version(
        storage.load_array(audited.predicted), storage.load_array(audited.confidence) > threshold
    )
    # A follow-up's own version has no prediction for its training items. They are beside the point.
    predicted = np.where(old.predicted >= 0, predicted, -1)
    confidence = np.where(old.predicted >= 0, confidence, np.nan)
    labels = known_labels(campaign)
    labels[positions] = results.labels
    sampled = np.zeros(len(labels), bool)
    if np.all(results.labels >= CANT_TELL):
        sampled[positions] = True
    else:
        sampled[positions[results.sample_rows]] = True
    new = Version(predicted, as_confident(confidence, threshold, old))
    chances = np.full(len(labels), np.nan)
    if results.figures.calibrated:
        chances[positions] = results.error_probability
    return Pair(old, new, labels, seen, sampled, chances)


def _blind_spots(results: Results, pair: Pair) -> tuple[BlindSpotChange, ...]:
    changes = []
    for spot in results.blind_spots:
        members = np.zeros(len(pair.labels), bool)
        members[results.positions] = results.blind_spot_ids == spot.id
        # An error that supports several blind spots is assigned to the strongest alone.
        members[results.positions[list(spot.evidence.items)]] = True
        kind = Kind(results.classes.index(spot.cause.class_name), spot.cause.sign is Sign.MISSED)
        change = spot_change(pair, kind, members, len(results.blind_spots))
        changes.append(BlindSpotChange(**vars(change), blind_spot=spot.id, title=spot.title))
    return tuple(changes)


def _classes(results: Results, pair: Pair) -> tuple[ClassChange, ...]:
    said = [each.predicted[pair.wrong(each) & each.confident] for each in (pair.old, pair.new)]
    indices, everything = np.union1d(*said).tolist(), np.ones(len(pair.labels), bool)
    return tuple(
        ClassChange(
            **vars(spot_change(pair, Kind(index, missed=False), everything, len(indices))),
            prediction=results.classes[index],
        )
        for index in indices
    )


def _warnings(results: Results, pair: Pair) -> list[str]:
    warnings = []
    if spent := int(np.sum(pair.sampled & pair.retrained_on)):
        warnings.append(
            f"Retraining used {counted(spent, 'item')} of the random sample. If they were picked "
            "for being errors, the rest favours the old version."
        )
    given = int(np.sum(known_labels(results.campaign)[results.positions] >= NONE_OF_THESE))
    if given and not pair.sampled[results.positions].all():
        warnings.append(
            f"The random sample, and so the overall verdict, passes over {counted(given, 'item')} "
            "that had a label before the campaign began."
        )
    if missing := int(np.sum((pair.old.predicted >= 0) & (pair.new.predicted < 0))):
        warnings.append(
            f"The new version has no prediction for {counted(missing, 'item')}. Each counts as a "
            "possible new error, which makes it harder to show that a blind spot has shrunk."
        )
    return warnings
