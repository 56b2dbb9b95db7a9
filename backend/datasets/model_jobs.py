"""The jobs that run models over a dataset's items."""

from collections.abc import Callable, Sequence

from backend.datasets import storage
from backend.datasets.computed import Computation
from backend.datasets.contents import images_of, texts_or_images
from backend.datasets.importing import preparing
from backend.datasets.models import Classifier, Dataset, Item
from backend.jobs.running import Claim
from discovery.arrays import Floats
from discovery.perception.classifiers import Scores, classify
from discovery.perception.embeddings import embed_images, embed_texts


def model_of(classifier: Classifier) -> str:
    return classifier.reference or str(storage.local_folder(classifier.stored_folder))


def classify_contents(classifier: Classifier, contents: list[str] | list[bytes]) -> Scores:
    return classify(contents, model_of(classifier), classifier.outputs)


def embed(claim: Claim, *, dataset: int, first: int, count: int) -> None:
    found = Dataset.objects.get(pk=dataset)

    def vectors(items: Sequence[Item]) -> Floats:
        if found.kind == Dataset.Kind.TEXTS:
            return embed_texts([item.text for item in items], found.embedder)
        return embed_images(images_of(found, items), found.embedder)

    _compute(claim, found, list(found.span(first, count)), preparing.embedding_of(found), vectors)


def predict(claim: Claim, *, classifier: int, first: int, count: int) -> None:
    found = Classifier.objects.get(pk=classifier)
    dataset = found.dataset

    def probabilities(items: Sequence[Item]) -> Floats:
        return classify_contents(found, texts_or_images(dataset, items)).probabilities

    items = list(dataset.span(first, count))
    _compute(claim, dataset, items, preparing.classification_by(found), probabilities)


def _compute(
    claim: Claim,
    dataset: Dataset,
    items: Sequence[Item],
    computation: Computation,
    compute: Callable[[Sequence[Item]], Floats],
) -> None:
    computation.fill(items, compute)
    with claim.finishing():
        preparing.assemble_soon(dataset)
