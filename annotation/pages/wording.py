"""The words at the top of each task, and the researcher's changes to them."""

from dataclasses import dataclass

from annotation.models import Crowd, Task


@dataclass(frozen=True)
class Words:
    """In `heading`, the page fills in {class}, and {a class} with its article."""

    heading: str
    instructions: str
    vocabulary: tuple[str, ...] = ()


DEFAULTS: dict[str, Words] = {
    Task.ORACLE: Words(
        "What is this?",
        "You will see one item at a time. Choose the answer that fits it best. "
        "Your first careful impression is what we want.",
    ),
    Task.SHOULD_KNOW: Words(
        "What makes this {a class}?",
        "You will see a picture and be told what it shows. A computer has boxed and named some "
        "things in it, and it makes mistakes. Tell us which things really give the picture away.",
    ),
    Task.REALLY_KNOWS: Words(
        "What is the model looking at?",
        "A computer model has looked at a picture. A heat map shows where: the brighter, the more "
        "it looked. Tell us what is in the bright areas, even if it seems beside the point.",
    ),
}


def words_for(crowd: Crowd, task: str) -> Words:
    """The crowd may be unsaved, as in a preview before launch."""
    default = DEFAULTS[task]
    own = crowd.wordings.filter(task=task).first() if crowd.pk else None
    if own is None:
        return default
    return Words(
        own.heading or default.heading,
        own.instructions or default.instructions,
        tuple(own.vocabulary),
    )
