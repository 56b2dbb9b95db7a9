"""Simulated answers to the two concept tasks on texts, from the true labels and the real heat map.

A simulated participant knows which words are typical of each class, and nothing of the training.
"""

from collections.abc import Sequence

from backend.simulation.markers import MOST_ADDED, Marker, Typicality
from discovery import spans
from discovery.characterize.findings import IRRELEVANT_UP_TO
from discovery.characterize.names import LITERAL
from discovery.scenes import LONGEST_NAME, Box, Marking, SceneGraph, SceneObject

# As if each word had been seen this often in every class. Most words are rare.
PRIOR_USES = 2


def word_typicality(truth: Sequence[tuple[str, str]]) -> Typicality:
    """`truth` is the true class and the text of each item."""
    classes = len({class_name for class_name, _ in truth})
    graphs = ((class_name, SceneGraph(tuple(_words(text)))) for class_name, text in truth)
    return Typicality(graphs, LITERAL, PRIOR_USES * classes / max(len(truth), 1))


class Highlighter(Marker):
    def telling_words(self, text: str, offered: SceneGraph, class_name: str) -> Marking:
        """Rates the offered words, and adds those that show the class best."""
        given = {thing.name for thing in offered.objects}
        others = [word for word in _words(text) if word.name not in given]
        if self.spammer:
            return self._spam([*offered.objects, *self._any(others)])

        def rating(word: SceneObject) -> float:
            return self.typicality.rating(word.name, class_name)

        best = sorted(others, key=rating, reverse=True)[:MOST_ADDED]
        telling = [word for word in best if rating(word) > IRRELEVANT_UP_TO and not self._slips()]
        # The task takes no empty answer.
        chosen = [*offered.objects, *telling] or best[:1]
        return Marking(self._ticked([self._rated(word, class_name) for word in chosen]))

    def lit_words(self, text: str, hot: Sequence[Box], class_name: str) -> Marking:
        words = _words(text)
        if self.spammer:
            return self._spam(self._any(words))
        noticed = [word for word in words if word.box in hot and not self._slips()]
        if self._slips():
            noticed += self._any([word for word in words if word.box not in hot])
        return Marking(tuple(self._rated(word, class_name) for word in noticed))

    def _any(self, words: Sequence[SceneObject]) -> list[SceneObject]:
        return [words[int(self.rng.integers(len(words)))]] if words else []


def _words(text: str) -> list[SceneObject]:
    by_word = spans.boxes_by_word(text)
    return [SceneObject(word[:LONGEST_NAME], boxes[0]) for word, boxes in by_word.items()]
