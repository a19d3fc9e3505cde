"""Clock times on an unknown day, which can order events although they cannot date them."""

import re
from dataclasses import replace

from whenabouts.results.doc import Doc
from whenabouts.timex.values import DAY, HOUR, Interval, interval, time_of_day

#: A clock that steps back by no more than this looks back on the same day. One that would reach the next
#: day's time in no more than this has passed midnight. Anything between could be either.
SAFE_STEP = 6 * HOUR

_NEW_DAY = re.compile(
    r"\b(?:(?:next|following|previous|last|another|one)\s+(?:day|morning|afternoon|evening|night)"
    r"|(?:days?|nights?|weeks?|months?|years?)\s+(?:later|earlier|before|after|ago)"
    r"|yesterday|tomorrow|overnight)\b",
    re.I,
)


def clock_runs(doc: Doc) -> dict[str, tuple[int, Interval]]:
    """For each clock time without a day: the number of its run, from 1, and its place in that run.

    A run is a series of times that are safe to compare. It ends at any sign of another day or zone.
    """
    placed: dict[str, tuple[int, Interval]] = {}
    run, shift, last_end = 0, 0, 0
    last: tuple[str, Interval] | None = None
    for time in doc.times:
        if time.type not in ("DATE", "TIME") or time.value.endswith("_REF"):
            continue
        clock, day = time_of_day(time.value), time.value.partition("T")[0]
        if clock is None or not clock.clock or interval(time.value):
            last = None
            continue
        step = clock.start - last[1].start if last else 0
        if (
            last is None
            or (day, clock.offset) != (last[0], last[1].offset)
            or _NEW_DAY.search(doc.text, last_end, time.end)
            or step > DAY - SAFE_STEP
            or SAFE_STEP - DAY < step < -SAFE_STEP
        ):
            run, shift = run + 1, 0
        elif step < -SAFE_STEP:
            shift += DAY
        placed[time.id] = run, replace(clock, start=clock.start + shift, end=clock.end + shift)
        last, last_end = (day, clock), time.end
    return placed
