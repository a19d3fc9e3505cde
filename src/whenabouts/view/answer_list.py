"""Answers for the terminal: the sentence, and then each event picked out of its quotation."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from whenabouts.results.chronology import Chronology
from whenabouts.results.doc import Answer, Doc, Match
from whenabouts.view.answers import Quote, quote_answers
from whenabouts.view.dates import write_bounds
from whenabouts.view.entries import Listing
from whenabouts.view.selection import Selection
from whenabouts.view.terminal import printable


def print_answers(doc: Doc, console: Console | None = None) -> None:
    """Brackets mark the events as well as colour does, so that they show in a file too."""
    console = console or Console(highlight=False)
    for number, (answer, quotes) in enumerate(quote_answers(doc)):
        if number:
            console.print()
        lines = []
        # Only the question tower judges each event apart from the others.
        is_judged = any(match.source == "text" for match in answer)
        for quote in quotes:
            lines.append((4, _sentence(quote)))
            lines += [(6, _details(match)) for _, match in quote if match and is_judged]
        _print(console, answer, lines)


def print_cited_answers(
    chronology: Chronology, answers: Iterable[Answer], console: Console | None = None
) -> None:
    """The answers about many documents, each with its sources' sentences."""
    console, listing = console or Console(highlight=False), Listing(chronology, Selection())
    rows = {row.id: row for row in chronology.rows}
    for number, answer in enumerate(answers):
        if number:
            console.print()
        cited = (
            listing.cite(each) for name in answer.rows for each in rows[name].mentions if not each.is_copy
        )
        said = dict.fromkeys(f"{each}: {each.quotation}" for each in cited)
        _print(console, answer, [(4, Text(printable(line))) for line in said])


def _print(console: Console, answer: Answer, evidence: list[tuple[int, Text]]) -> None:
    console.print(Text(printable(" ".join(answer.question.split())), style="bold"))
    lines = [(2, Text(f"Warning: {printable(answer.warning)}", style="yellow"))] if answer.warning else []
    if answer.text and not answer.warning:
        lines.append((2, Text(printable(answer.text))))
    for indent, line in lines + evidence or [(2, Text("Nothing."))]:
        for wrapped in line.wrap(console, max(console.width - indent, 20)):
            wrapped.rstrip()
            console.print(Text(" " * indent) + wrapped, soft_wrap=True)


def _sentence(quote: Quote) -> Text:
    line = Text()
    for stretch, match in quote:
        line.append(printable(f"[{stretch}]" if match else stretch), style="bold cyan" if match else None)
    return line


def _details(match: Match) -> Text:
    notes = [
        f"{match.probability:.0%}",
        write_bounds(match.when.earliest, match.when.latest),
        "by the timeline" if match.source == "timeline" else "",
    ]
    name = printable(" ".join(match.text.split()))
    return Text.assemble((name, "cyan"), (": " + ", ".join(filter(None, notes)), "dim"))
