"""Each event's typical times as bar charts in the terminal."""

from collections.abc import Mapping, Sequence

from rich.columns import Columns
from rich.console import Console
from rich.table import Table
from rich.text import Text

from whenabouts.logic import Explanation
from whenabouts.results.doc import Choice, Doc
from whenabouts.view.terminal import printable

_ROWS = (
    {"duration": "lasts", "frequency": "recurs every", "upper_bound": "falls within a"},
    {"time_of_day": "time of day", "weekday": "weekday", "season": "season"},
)
_WIDTH = 9
_EIGHTHS = " ▏▎▍▌▋▊▉"


def print_distributions(doc: Doc, reasons: Mapping[str, Sequence[Explanation]]) -> None:
    """Charts for every event, and under them the rules in `reasons`, which is keyed by event id."""
    console = Console(highlight=False)
    blocks = not console.options.ascii_only
    for event in doc.events:
        console.rule(Text(printable(f"{event.text}: {event.phrase}"), style="bold"), align="left")
        for row in _ROWS:
            console.print(
                Columns([_chart(title, getattr(event, name), blocks) for name, title in row.items()])
            )
            console.print()
        if event.month and event.typical_time:
            console.print(_chart("month", event.month, blocks))
            console.print(f"\nMost tied to: {event.typical_time.label}\n")
        if event.id in reasons:
            console.print(_rules(reasons[event.id]) if reasons[event.id] else "No rule bears on this event.")
            console.print()


def _chart(title: str, choice: Choice, blocks: bool) -> Table:
    table = Table(title=title, title_justify="left", box=None, show_header=False, padding=(0, 1, 0, 0))
    table.add_column(width=10)
    table.add_column(width=_WIDTH, style="cyan")
    table.add_column(width=4, justify="right")
    tallest = max(choice.probabilities.values())
    for label, probability in choice.probabilities.items():
        whole, part = divmod(round(8 * _WIDTH * probability / tallest), 8)
        bar = "█" * whole + _EIGHTHS[part].strip() if blocks else "#" * whole
        chosen = label == choice.label
        table.add_row(label + "*" * chosen, bar, f"{probability:.0%}", style="bold" if chosen else "dim")
    return table


def _rules(explanations: Sequence[Explanation]) -> Table:
    table = Table("truth", "applies", "family", "rule", box=None, pad_edge=False)
    for item in explanations:
        cells = f"{item.truth:.2f}", f"{item.relevance:.0%}", item.family, f"{item.sentence}."
        table.add_row(*(Text(printable(cell)) for cell in cells))
    return table
