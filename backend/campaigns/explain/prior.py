"""Learns which relations are usual from the graphs that a researcher already has."""

from annotation import verdicts
from annotation.models import Task
from backend.campaigns.models import Campaign
from backend.datasets.models import GRAPH
from discovery.graphs.prior import PredicatePrior, learn_prior
from discovery.scenes import Marking, SceneGraph, SceneObject, SceneRelation

# The counts have long settled by then.
MOST_IMPORTED = 5_000


def prior_for(campaign: Campaign) -> PredicatePrior | None:
    """From the dataset's imported relations, and those that real people checked in the owner's
    earlier campaigns."""
    related = campaign.dataset.items.filter(boxes__relations__0__isnull=False).order_by("position")
    stored = related.values_list("boxes", flat=True)[:MOST_IMPORTED]
    graphs = (
        [GRAPH.validate_python(graph) for graph in stored] if campaign.dataset.has_boxes else []
    )
    earlier = campaign.owner.campaigns.filter(pk__lt=campaign.pk, crowd__simulated=False)
    for other in earlier.select_related("crowd").order_by("pk"):
        checked = verdicts.markings(other.crowd, Task.SHOULD_KNOW).values()
        graphs += [_as_graph(marking) for marking in checked if marking.relations]
    return learn_prior(graphs) if graphs else None


def _as_graph(marking: Marking) -> SceneGraph:
    return SceneGraph(
        tuple(SceneObject(each.name, each.box, each.attributes) for each in marking.objects),
        tuple(
            SceneRelation(each.subject, each.predicate, each.object) for each in marking.relations
        ),
    )
