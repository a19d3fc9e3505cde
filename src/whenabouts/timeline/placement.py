"""Turning the partial order into ranks.

Relations only join neighbouring sentences, so most pairs of a long text are settled here. Each event gets
a likely moment: its own date, or that of the dated event that it is told with, or for what is ongoing or
future the reference date. Events are then sorted by moment, status and text order, as the graph allows.
"""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple

from whenabouts.results.doc import Doc
from whenabouts.timeline.grammar import was_in_progress
from whenabouts.timeline.graph import StartGraph
from whenabouts.timeline.stated import Stated, Window
from whenabouts.timeline.storyline import Storyline, echoes

_PHASES = {"finished": 0, "ongoing": 1, "future": 2}
_FINISHED, _ONGOING, _FUTURE = _PHASES.values()


class Place(NamedTuple):
    """An event's rank, and a moment within its window that never falls as the rank rises."""

    rank: int
    moment: float


class _Key(NamedTuple):
    moment: float
    phase: int
    position: int


def place(doc: Doc, stated: Sequence[Stated], reference: Window | None, graph: StartGraph) -> list[Place]:
    """The place of each event."""
    preferred, floating = _preferred_keys(doc, stated, reference)
    roots = graph.roots()
    own: dict[int, _Key] = {}
    for root in roots:
        events = [node for node in graph.members[root] if node < len(preferred)]
        firm = [preferred[node] for node in events if node not in floating]
        # What has no time of its own waits for its predecessors, and so never pulls them forward.
        key = min(firm) if firm else max(
            [*(preferred[node] for node in events), *(own[node] for node in graph.earlier[root])],
            default=_Key(-math.inf, 0, 0),
        )  # fmt: skip
        own[root] = key._replace(moment=_clamp(key.moment, graph.low[root], graph.high[root]))

    # A flashback moves up to just before what it precedes; the story around it stays where it is.
    due: dict[int, _Key] = {}
    for root in reversed(roots):
        due[root] = min([own[root], *(due[node] for node in graph.later[root])])

    places: dict[int, Place] = {}
    waiting = {root: len(graph.earlier[root]) for root in roots}
    ready = sorted((due[root], own[root], root) for root in roots if not waiting[root])
    while ready:
        key, _, root = heapq.heappop(ready)
        if root < len(preferred):
            places[root] = Place(len(places) + 1, key.moment)
        for node in graph.later[root]:
            waiting[node] -= 1
            if not waiting[node]:
                heapq.heappush(ready, (due[node], own[node], node))
    return [places[graph.root[node]] for node in range(len(preferred))]


def _preferred_keys(
    doc: Doc, stated: Sequence[Stated], reference: Window | None
) -> tuple[list[_Key], set[int]]:
    """Where each event would go if no relation held, and the events that only follow another."""
    windows = [(each.window.low.moment, each.window.high.moment) for each in stated]
    phases = [_PHASES.get(each.side, _FINISHED) for each in stated]
    if reference:
        now = math.nextafter(reference.high.moment, -math.inf)
    else:
        past = [window for window, phase in zip(windows, phases, strict=True) if phase != _FUTURE]
        ends = [low if low > -math.inf else high for low, high in past]
        now = max(
            filter(math.isfinite, ends),
            default=min((low for low, _ in windows if low > -math.inf), default=0),
        )

    keys: dict[int, _Key] = {}
    dated: dict[bool, list[int]] = {False: [], True: []}
    for node, (low, high) in enumerate(windows):
        if math.isfinite(low) and math.isfinite(high):
            is_ahead = low > now or (phases[node] == _FUTURE and high > now)
            told_after = keys[dated[is_ahead][-1]].moment if dated[is_ahead] else -math.inf
            # "In March 2020 ... later in 2020": dates that overlap leave the text's order alone.
            moment = told_after if low <= told_after < high else max(low, now) if is_ahead else low
            keys[node] = _Key(moment, _FUTURE if is_ahead else _FINISHED, node)
            dated[is_ahead].append(node)

    # "Has run the shop since 1998" does not take the story back to 1998.
    storyline = Storyline(doc, {node: keys[node].moment for node in dated[False] if phases[node] != _ONGOING})
    floating = {node for node, each in enumerate(stated) if each.side == "other" and node not in keys}
    repeats = {
        node: first
        for node, first in echoes(doc).items()
        if node not in keys and stated[node].side == stated[first].side != "other"
    }
    for node, phase in enumerate(phases):
        if node in keys or node in floating:
            continue
        if (written := stated[node].written) and written != reference:
            # A message is told from its own date, wherever in the thread it stands.
            then = math.nextafter(written.high.moment, -math.inf)
            guide = storyline.nearest(node, dated[False]) if phase == _FINISHED else None
            is_told_with = guide is not None and stated[guide].written == written
            keys[node] = _Key(min(then, keys[guide or 0].moment) if is_told_with else then, phase, node)
        elif phase == _FUTURE:
            guide = storyline.nearest(node, dated[True])
            keys[node] = _Key(now if guide is None else keys[guide].moment, phase, node)
        elif phase == _ONGOING and not was_in_progress(doc.text, doc.events[node]):
            keys[node] = _Key(now, phase, node)
        else:
            likely = storyline.past_moment(node)
            keys[node] = _Key(now if likely is None else likely, _FINISHED, node)
    firm = sorted(keys)
    for node in floating:
        guide = storyline.nearest(node, firm)
        keys[node] = _Key(now, _FINISHED, node) if guide is None else keys[guide]._replace(position=node)
    keys |= {node: keys[first] for node, first in repeats.items()}
    return [keys[node] for node in range(len(stated))], floating | repeats.keys()


def _clamp(moment: float, low: float, high: float) -> float:
    return max(low, min(moment, math.nextafter(high, -math.inf)))
