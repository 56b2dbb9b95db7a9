"""The concepts that a marking or a scene graph shows, under normalised names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from discovery.characterize.names import Vocabulary, normalise_attribute, normalise_predicate
from discovery.scenes import (
    Box,
    Judged,
    MarkedObject,
    MarkedRelation,
    Marking,
    SceneGraph,
    SceneObject,
    SceneRelation,
)


@dataclass(frozen=True, order=True)
class Concept:
    """An object, an object with an attribute, or a relation of `noun` to `other`."""

    noun: str
    attribute: str = ""
    predicate: str = ""
    other: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.attribute, self.noun, self.predicate, self.other]))

    @property
    def nouns(self) -> list[str]:
        return [self.noun, self.other] if self.other else [self.noun]

    def plainer(self, vocabulary: Vocabulary) -> set["Concept"]:
        """The bare objects that this is a special case of."""
        nouns = [*self.nouns, *map(vocabulary.broader, self.nouns)]
        return set(map(Concept, nouns)) - {self}


@dataclass(frozen=True)
class Mark:
    """One marked instance of a concept. A relation has two boxes."""

    boxes: tuple[Box, ...]
    judged: Judged


def marks(marking: Marking | None, vocabulary: Vocabulary) -> dict[Concept, list[Mark]]:
    found = defaultdict(list)
    for concept, boxes, source in _instances(marking or Marking(), vocabulary):
        assert isinstance(source, Judged)
        found[concept].append(Mark(boxes, source))
    return dict(found)


def boxes_by_concept(graph: SceneGraph, vocabulary: Vocabulary) -> dict[Concept, tuple[Box, ...]]:
    found: dict[Concept, tuple[Box, ...]] = {}
    for concept, boxes, _ in _instances(graph, vocabulary):
        found[concept] = tuple(dict.fromkeys(found.get(concept, ()) + boxes))
    return found


_Source = SceneObject | SceneRelation | MarkedObject | MarkedRelation


def _instances(
    scene: Marking | SceneGraph, vocabulary: Vocabulary
) -> Iterator[tuple[Concept, tuple[Box, ...], _Source]]:
    """A tall woman is an instance of "tall woman", of "woman" and of "person"."""
    nouns = []
    for thing in scene.objects:
        attributes, noun = vocabulary.split(thing.name)
        nouns.append(noun)
        named = ["", *attributes, *map(normalise_attribute, thing.attributes)]
        concepts = {Concept(vocabulary.broader(noun)), *(Concept(noun, each) for each in named)}
        for concept in sorted(concepts) if noun else ():
            yield concept, (thing.box,), thing
    for relation in scene.relations:
        concept = Concept(
            nouns[relation.subject],
            predicate=normalise_predicate(relation.predicate),
            other=nouns[relation.object],
        )
        if concept.noun and concept.predicate and concept.other:
            ends = scene.objects[relation.subject].box, scene.objects[relation.object].box
            yield concept, ends, relation
