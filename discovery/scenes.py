"""What is in a picture: as a model extracts it (scene graphs) and as people mark it (markings)."""

from __future__ import annotations

from dataclasses import dataclass

LOWEST_RATING = 1
HIGHEST_RATING = 20
LONGEST_NAME = 60


@dataclass(frozen=True)
class Box:
    """A rectangle, in fractions of the upright picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(self.right - self.left, 0) * max(self.bottom - self.top, 0)

    def shared_area(self, other: Box) -> float:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(width, 0) * max(height, 0)

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        shared = self.shared_area(other)
        return shared / (self.area + other.area - shared) if shared else 0.0

    def union(self, other: Box) -> Box:
        """The smallest box that holds both."""
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def pixels(self, height: int, width: int) -> tuple[slice, slice]:
        """The rows and columns that the box covers in an array of that size; never empty."""
        top = min(round(self.top * height), height - 1)
        left = min(round(self.left * width), width - 1)
        return (
            slice(top, max(round(self.bottom * height), top + 1)),
            slice(left, max(round(self.right * width), left + 1)),
        )


@dataclass(frozen=True)
class SceneObject:
    name: str
    box: Box
    attributes: tuple[str, ...] = ()
    score: float = 1.0


@dataclass(frozen=True)
class SceneRelation:
    """`subject` and `object` are positions in the graph's objects."""

    subject: int
    predicate: str
    object: int
    score: float = 1.0


@dataclass(frozen=True)
class SceneGraph:
    objects: tuple[SceneObject, ...] = ()
    relations: tuple[SceneRelation, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Judged:
    """How much a concept shows the class, and how many people marked it."""

    rating: float
    indispensable: bool = False
    reason: str = ""
    votes: int = 1


@dataclass(frozen=True)
class MarkedObject(Judged):
    name: str
    box: Box
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class MarkedRelation(Judged):
    """`subject` and `object` are positions in the marking's objects."""

    subject: int
    predicate: str
    object: int


@dataclass(frozen=True)
class Marking:
    """One person's answer to a concept question, or what `people` answers settle on."""

    objects: tuple[MarkedObject, ...] = ()
    relations: tuple[MarkedRelation, ...] = ()
    people: int = 1
