"""The names that people gave to objects, grouped as the results count them."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from backend.campaigns.results import Results


@dataclass(frozen=True)
class NameInUse:
    concept: str
    marked: int
    # Other spellings, synonyms and narrower names that count under it, commonest first.
    variants: list[str]


def names_in_use(results: Results) -> list[NameInUse]:
    """Commonest first."""
    vocabulary = results.campaign.vocabulary
    typed = Counter(
        thing.name.lower()
        for example in results.examples
        for marking in (example.should_know, example.really_knows)
        if marking
        for thing in marking.objects
    )
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for name, _ in typed.most_common():
        groups[vocabulary.broader(vocabulary.split(name)[1])].append(name)
    found = [
        NameInUse(concept, sum(typed[n] for n in names), [n for n in names if n != concept])
        for concept, names in groups.items()
    ]
    return sorted(found, key=lambda name: (-name.marked, name.concept))
