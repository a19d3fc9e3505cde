"""From runs of words on pages to blocks in reading order: columns, tables, paragraphs, running headers."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from whenabouts.documents.document import Part, table_row
from whenabouts.text.layout import BULLET, has_stop
from whenabouts.text.structure.headings import leading_stamp
from whenabouts.text.structure.pages import EDGE_LINES, Hyphens, is_page_number, running_lines, runs_on
from whenabouts.text.structure.stamps import read_stamp

_MARKER = re.compile(rf"(?:{BULLET})\s?|\d{{1,3}}(?:\.\d{{1,2}})*\.?\s")
_LABEL = re.compile(r">|(?:From|To|Cc|Sent|Date|Subject):")
_SPLIT = re.compile(r"([^\W\d_]+)[-‐\u00ad]\Z")
_TAIL = re.compile(r"[a-z]+")
#: Shares of a page's height: where furniture may stand, and where nothing else does.
_EDGE, _MARGIN = 0.15, 0.065
_MOST_COLUMNS, _GUTTERS_TRIED = 4, 8


class Run(NamedTuple):
    """Words on one line with no wide gap between them. Distances are from the page's top left."""

    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_level_with(self, other: "Run") -> bool:
        return min(self.bottom, other.bottom) - max(self.top, other.top) > 0.45 * min(
            self.height, other.height
        )


class Page(NamedTuple):
    #: In the order in which they are drawn.
    runs: list[Run]
    height: float


@dataclass
class _Block:
    #: The lines of each cell. A paragraph has one cell.
    cells: list[list[Run]]
    page: int
    #: The right margin of its column.
    margin: float


def parts_of(pages: Sequence[Page]) -> Iterator[Part]:
    bodies = _without_furniture(pages)
    sizes = Counter[int]()
    for run in (run for runs in bodies for run in runs):
        sizes[round(run.height)] += len(run.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    steps = Counter(round(b.top - a.top) for runs in bodies for a, b in pairwise(runs) if _is_wrap(a, b))
    pitch = max(steps, key=steps.__getitem__, default=1.1 * usual) / max(usual, 1)
    larger = sorted((size for size in sizes if size > 1.12 * usual), reverse=True)
    hyphens = Hyphens("\n".join(run.text for runs in bodies for run in runs))
    last: Part | None = None
    for number, runs in enumerate(bodies, 1):
        foot = math.inf
        for column in _columns(runs, _MOST_COLUMNS):
            is_turn, foot = min(run.top for run in column) < foot, max(run.top for run in column)
            for place, block in enumerate(_blocks(column, number, pitch)):
                part = _part(block, larger, hyphens)
                if (
                    last
                    and last.kind == part.kind == "paragraph"
                    and _goes_on(last.text, part.text, is_turn and not place)
                ):
                    last = last._replace(text=_joined(last.text, part.text, " ", hyphens))
                else:
                    yield from [last] if last else []
                    last = part
    yield from [last] if last else []


def _is_wrap(line: Run, following: Run) -> bool:
    is_below = (
        0.5 * line.height < following.top - line.top < 2.6 * line.height and following.left < line.right
    )
    return is_below and following.text[0].islower() and not has_stop(line.text)


def _goes_on(text: str, following: str, opens_column: bool) -> bool:
    if opens_column:
        return runs_on(text.rpartition("\n")[2], following.partition("\n")[0])
    return following[0].islower() and not following.islower() and not has_stop(text) and text[-1] != ","


def _lines(runs: Sequence[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.top):
        if lines and lines[-1][0].is_level_with(run):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def _without_furniture(pages: Sequence[Page]) -> list[list[Run]]:
    """Furniture stands apart at the top or the foot of a page, and recurs or numbers the page."""
    lines = [_lines(page.runs) for page in pages]
    furniture: list[set[Run]] = [set() for _ in pages]
    for side in (-1, 1):
        edges = [_edge(own[::side], page.height, side) for own, page in zip(lines, pages, strict=True)]
        texts = [["\t".join(run.text for run in line) for line in edge] for edge in edges]
        running = running_lines(texts)
        for number, edge in enumerate(edges):
            for place, line in enumerate(edge):
                is_numbered = len(line) > 1 and any(
                    is_page_number(run.text) and not run.text.isdigit() for run in line
                )
                # A browser prints the day of printing at the very top, and the page number at the foot.
                is_printed = line[0].bottom < _MARGIN * pages[number].height and bool(furniture[number])
                if (number, place) in running or is_numbered or is_printed:
                    furniture[number].update(line)
    return [[run for run in page.runs if run not in own] for page, own in zip(pages, furniture, strict=True)]


def _edge(lines: Sequence[list[Run]], height: float, side: int) -> Sequence[list[Run]]:
    """The outermost lines, up to the last gap that sets them apart from the body."""
    count = 0
    for place, line in enumerate(lines[:EDGE_LINES]):
        run = line[0]
        if (run.top if side == 1 else height - run.bottom) > _EDGE * height:
            break
        is_last = place + 1 == len(lines)
        if (
            is_last
            or abs(lines[place + 1][0].top - run.top) > 1.4 * run.height
            or is_page_number(line[-1].text)
        ):
            count = place + 1
    return lines[:count]


def _columns(runs: list[Run], most: int) -> Iterator[list[Run]]:
    """The runs of each column in reading order. A line across the gutter starts the columns anew."""
    gutter = _gutter(runs) if most > 1 else None
    if gutter is None:
        yield from [runs] if runs else []
        return
    for crosses, band in _bands(runs, gutter):
        if crosses or not _are_columns(band, gutter):
            yield band
        else:
            yield from _columns([run for run in band if run.left < gutter], most - 1)
            yield from _columns([run for run in band if run.left >= gutter], most - 1)


def _bands(runs: Sequence[Run], gutter: float) -> list[tuple[bool, list[Run]]]:
    """The page from top to bottom, cut into what crosses the gutter and what does not, each as drawn."""
    bands: list[tuple[bool, list[Run]]] = []
    for line in _lines(runs):
        crosses = any(run.left < gutter < run.right for run in line)
        if not bands or bands[-1][0] != crosses:
            bands.append((crosses, []))
        bands[-1][1].extend(line)
    drawn = {run: place for place, run in enumerate(runs)}
    return [(crosses, sorted(band, key=drawn.__getitem__)) for crosses, band in bands]


def _gutter(runs: Sequence[Run]) -> float | None:
    """A place with columns of prose on its left and its right."""
    first_end = min((run.right for run in runs), default=0)
    edges = Counter(int(run.left) - 2.0 for run in runs if run.left > first_end)
    tried = [edge for edge, _ in edges.most_common(_GUTTERS_TRIED)]
    for gutter in sorted(tried, key=lambda edge: sum(run.left < edge < run.right for run in runs)):
        if any(not crosses and _are_columns(band, gutter) for crosses, band in _bands(runs, gutter)):
            return gutter
    return None


def _are_columns(runs: Sequence[Run], gutter: float) -> bool:
    """Whether the two sides are read one after the other, as opposed to row by row."""
    runs = [run for run in runs if not _MARKER.fullmatch(f"{run.text} ")]
    left, right = ([run for run in runs if (run.left < gutter) == side] for side in (True, False))
    if len(left) < 2 or not right or min(run.top for run in right) > max(run.top for run in left):
        return False
    if any(max(len(run.text) for run in side) < 16 or all(map(_is_stamp, side)) for side in (left, right)):
        return False
    turns = sum((a.left < gutter) != (b.left < gutter) for a, b in pairwise(runs))
    if turns == 1:
        return True
    # Some programs draw both columns a line at a time. Unlike cells, their lines end in mid-sentence.
    return turns >= 2 * min(len(left), len(right)) - 2 and all(
        median(len(run.text) for run in side) >= 20
        and sum(map(_is_stamp, side)) * 4 <= len(side)
        and sum(b.text[0].islower() for b in side[1:]) * 3 >= len(side)
        for side in (left, right)
    )


def _is_stamp(run: Run) -> bool:
    stamp = read_stamp(run.text)
    return bool(stamp and stamp.end >= len(run.text) - 1)


def _blocks(runs: Sequence[Run], page: int, pitch: float) -> list[_Block]:
    """The paragraphs and rows of a column. A table is drawn cell by cell, or else line by line."""
    blocks: list[_Block] = []
    margin = max(run.right for run in runs)
    for run in runs:
        cells = blocks[-1].cells if blocks else []
        if len(cells) == 1 and _is_marker_of(cells[0][-1], run):
            marker = cells[0][-1]
            cells[0][-1] = run._replace(text=f"{marker.text} {run.text}", left=marker.left)
        elif cells and _is_next_cell(cells, run):
            cells.append([run])
        elif cell := _cell_above(cells, run, pitch):
            cell.append(run)
        else:
            blocks.append(_Block([[run]], page, margin))
    blocks.sort(key=lambda block: min(cell[0].top for cell in block.cells))
    return _with_rows_apart(blocks)


def _is_marker_of(marker: Run, run: Run) -> bool:
    """Whether `marker` is the bullet or the number of the item that `run` begins."""
    return (
        bool(_MARKER.fullmatch(f"{marker.text} ")) and marker.is_level_with(run) and not marker.text.isdigit()
    )


def _is_next_cell(cells: list[list[Run]], run: Run) -> bool:
    last = cells[-1]
    if run.left < last[-1].right - 1:
        return False
    # A cell that is centred on its row starts above or below its neighbour.
    reach = 0 if last[-1].is_level_with(run) or len(last) > 1 else 4 * run.height
    return last[0].top - max(reach, 0.6 * run.height) <= run.top < last[-1].bottom - 0.3 * run.height


def _cell_above(cells: list[list[Run]], run: Run, pitch: float) -> list[Run] | None:
    for cell in reversed(cells):
        line = cell[-1]
        is_below = 0.5 * line.height < run.top - line.top <= (pitch + 0.15) * line.height
        if is_below and abs(run.height - line.height) < 0.12 * line.height and run.left < line.right:
            if len(cells) == 1:
                return cell
            if abs(run.left - line.left) < line.height and cell is not cells[0]:
                return cell
    return None


def _with_rows_apart(blocks: list[_Block]) -> list[_Block]:
    """Lines above a row that are too wide for its first cell or end a sentence, are a paragraph."""
    found = []
    for block in blocks:
        first = block.cells[0]
        if len(block.cells) > 1:
            beside = block.cells[1]
            top = min(cell[0].top for cell in block.cells[1:])
            above = [line for line in first if line.bottom < top + 0.3 * line.height]
            off_centre = abs(first[0].top + first[-1].bottom - beside[0].top - beside[-1].bottom) / 2
            is_apart = above and (
                any(line.right > beside[0].left for line in above)
                or (has_stop(above[-1].text) and off_centre > 0.3 * first[0].height)
            )
            if is_apart and len(above) < len(first):
                found.append(_Block([above], block.page, block.margin))
                block.cells[0] = first[len(above) :]
        found.append(block)
    return found


def _is_meant(opening: str, line: Run, following: Run, margin: float) -> bool:
    """Whether a line break may have been meant. Such a one is kept, for the text's layout to judge."""
    room = (following.right - following.left) * (len(following.text.split()[0]) + 1) / len(following.text)
    if line.right + 1.3 * room < margin or _LABEL.match(following.text):
        return True
    return _is_item(following.text) and (has_stop(line.text) or _is_item(opening))


def _is_item(line: str) -> bool:
    return bool(re.match(BULLET, line) or leading_stamp(line, 0, len(line)))


def _part(block: _Block, larger: Sequence[int], hyphens: Hyphens) -> Part:
    texts = []
    for cell in block.cells:
        text = cell[0].text
        for line, following in pairwise(cell):
            gap = "\n" if _is_meant(cell[0].text, line, following, block.margin) else " "
            text = _joined(text, following.text, gap, hyphens)
        texts.append(text)
    if len(texts) > 1:
        return table_row(texts, block.page)
    size = round(block.cells[0][0].height)
    if size in larger and len(texts[0]) < 200:
        return Part(texts[0].replace("\n", " "), "heading", min(6, larger.index(size) + 1), block.page)
    return Part(texts[0], page=block.page)


def _joined(text: str, following: str, gap: str, hyphens: Hyphens) -> str:
    head, tail = _SPLIT.search(text[-40:]), _TAIL.match(following)
    if head and tail and (text[-1] == "\u00ad" or hyphens.is_soft(head[1], tail[0], typeset=True)):
        return text[:-1] + following
    is_compound = text[-1] == "-" and text[-2:-1].isalnum() and not (tail and tail[0] in ("and", "or", "to"))
    return text + ("" if is_compound else gap) + following
