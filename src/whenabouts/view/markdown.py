"""The chronology as a Markdown table with citations."""

import re

from whenabouts.view.entries import QUOTED, Entry, Listing
from whenabouts.view.wording import inert

# What starts markup, a link, maths or an emoji's name in CommonMark or on GitHub.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=//)|(?<!\d):(?=\w+:)|(?<=www)\.")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def render_markdown(listing: Listing) -> str:
    lines = [f"# {_text(listing.title)}", "", listing.summary, ""]
    if listing.entries:
        lines += ["| No. | Date | Event | Source |", "|--:|---|---|---|"]
        lines += [_line(number, entry) for number, entry in enumerate(listing.entries, 1)]
    if listing.legend:
        lines += ["", _text(" ".join(listing.legend))]
    for heading, items in (("Sources", list(listing.source_lines())), ("Warnings", listing.warnings)):
        if items:
            lines += ["", f"## {heading}", "", *("- " + _BLOCK_START.sub(r"\1\\\2", _text(i)) for i in items)]
    return "\n".join(lines) + "\n"


def _line(number: int, entry: Entry) -> str:
    date = _text(entry.marked or "undated")
    remarks = f" *({_text('; '.join(entry.remarks))})*" if entry.remarks else ""
    cited = [
        _text(f"{citation}: “{citation.quotation}”" if at < QUOTED else str(citation))
        for at, citation in enumerate(entry.sources)
    ]
    is_firm = entry.row.date and not entry.inferred
    cells = str(number), date if is_firm else f"*{date}*", _text(entry.title) + remarks, "<br>".join(cited)
    return f"| {' | '.join(cells)} |"


def _text(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(words))
