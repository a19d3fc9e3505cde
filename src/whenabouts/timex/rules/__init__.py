"""The grammar: patterns in the notation of `timex.notation`, each with the function that reads a match."""

from whenabouts.timex.rules import (
    bare,
    clocks,
    dates,
    digits,
    elapsed,
    lengths,
    nearby,
    periods,
    recurring,
    spoken,
    years,
)

#: Of two equally long matches, the earlier rule's wins.
RULES = [
    rule
    for module in (digits, dates, periods, years, clocks, lengths, nearby, recurring, elapsed, spoken, bare)
    for rule in module.RULES
]
