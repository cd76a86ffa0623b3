"""Which of a data set's labels each class stands for, where a site has made or changed it."""

from collections import Counter
from collections.abc import Mapping, Sequence

from dronewatch.core.defaults import BACKGROUND
from dronewatch.recognition.manifest import LinkClass

# By a class's own label. The first is what it answers in a frame that holds none of them.
Standing = Mapping[str, Sequence[str]]
# The links that a frame holds, and the classes that were named in it.
Pair = tuple[frozenset[str], frozenset[str]]

# Classes that together name less of a label's frames take them by mistake.
LEAST_SHARE = 0.25


def standing_of(classes: Sequence[LinkClass], frames: Sequence[Pair]) -> Standing:
    """A class stands for the labels that it has or had. Beyond those, each link that a site
    learned stands for the label that it is most often heard under, with no other name for it."""
    sizes = Counter(label for links, _ in frames for label in links)
    by_name = _by_name(classes, set(sizes))
    taken = {one for its in by_name.values() for one in its}
    claims, claimed = [], Counter[str]()
    for link in classes:
        if (room := len(link.ids) - len(by_name[link.label])) > 0:
            for label, count in _votes(link.label, frames, by_name).most_common(room):
                # A person who gave it another name has said that it is not that class.
                if label != BACKGROUND and (label not in taken or link.kind == "unreviewed"):
                    claims.append((link.label, label))
                    claimed[label] += count
    for name, label in claims:
        if claimed[label] >= LEAST_SHARE * sizes[label]:
            by_name[name].append(label)
    return {name: its or [name] for name, its in by_name.items()}


def _by_name(classes: Sequence[LinkClass], labels: set[str]) -> dict[str, list[str]]:
    """A name that has passed to another class is that one's. Letter case matters only there."""
    free = sorted(labels - {link.label for link in classes})

    def once_or_alike(link: LinkClass) -> list[str]:
        names = {one.casefold() for one in (link.label, *link.former, *link.ids)}
        return [one for one in free if one.casefold() in names]

    return {link.label: [*labels & {link.label}, *once_or_alike(link)] for link in classes}


def _votes(name: str, frames: Sequence[Pair], by_name: Standing) -> Counter[str]:
    votes = Counter[str]()
    for links, named in frames:
        if name in named and links.isdisjoint(by_name[name]):
            votes.update(sorted(links.difference(*map(by_name.__getitem__, named))) or [BACKGROUND])
    return votes
