"""From coreference links to the mentions of each event."""

from collections.abc import Iterable, Mapping

from whenabouts.text.spans import Span


def clusters(spans: Mapping[str, Span], links: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The names in `spans`, grouped by the links between them. Groups and their members are in text order."""
    groups = {name: frozenset([name]) for name in spans}
    for a, b in links:
        if a in groups and b in groups:
            joined = groups[a] | groups[b]
            groups |= dict.fromkeys(joined, joined)
    names = sorted(spans, key=spans.__getitem__)
    return [
        [name for name in names if name in group] for group in dict.fromkeys(map(groups.__getitem__, names))
    ]
