"""Builds datasets and campaigns from the demo's scenes, with no model."""

from dataclasses import replace

from backend.accounts.access import researcher
from backend.campaigns import launching
from backend.campaigns.plan import NO_OPINION, Plan
from backend.datasets.importing.request import ImportFiles, new_dataset, start_import
from backend.jobs.progress import wait_for
from backend.simulation import rehearsal
from backend.simulation.people import CrowdSettings
from backend.simulation.truth import read_truth
from discovery.search.settings import SearchSettings


def files_of(sample, **changes):
    names = ("predictions", "embeddings", "boxes", "heatmaps", "classes")
    files = {"source": sample.photos, **{name: getattr(sample, name) for name in names}, **changes}
    return ImportFiles(**{name: str(path) for name, path in files.items()})


def imported(sample, name="rooms", owner=None, **changes):
    dataset = new_dataset(owner or researcher(), name)
    start_import(dataset, files_of(sample, **changes))
    wait_for([dataset.topic])
    dataset.refresh_from_db()
    return dataset


def small_plan(budget=30, *, strategy="adaptive", random_share=1 / 3, seed=0, **changes):
    search = SearchSettings(strategy, budget, random_share, seed)
    return replace(Plan(search=search, second_opinion=NO_OPINION, explain_budget=8), **changes)


def launched(dataset, plan=None):
    """A live campaign, with its first questions waiting."""
    campaign = launching.launch(
        dataset.classifiers.get(), plan or small_plan(), owner=dataset.owner
    )
    wait_for([campaign.topic])
    campaign.refresh_from_db()
    return campaign


def simulated(dataset, sample, plan=None, **crowd):
    """A finished campaign."""
    classifier, plan, settings = (
        dataset.classifiers.get(),
        plan or small_plan(),
        CrowdSettings(**crowd),
    )
    truth = read_truth(dataset, launching.pool_positions(classifier, plan), sample.truth, None)
    campaign = rehearsal.launch(classifier, plan, truth, settings, owner=dataset.owner)
    rehearsal.rehearse(campaign, truth, settings)
    return campaign
