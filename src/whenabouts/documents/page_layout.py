"""From runs of words on pages to blocks in reading order: columns, tables, paragraphs, running headers."""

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
_SPLIT = re.compile(r"([^\W\d_]+)[-‐\u00ad]\Z")
_TAIL = re.compile(r"[a-z]+")
#: Shares of a page's height: where furniture may stand, and where nothing else does.
_EDGE, _MARGIN = 0.15, 0.05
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
    #: The right margin of its column, and whether it is the first block there.
    margin: float
    opens_column: bool = False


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
        for column in _columns(runs, _MOST_COLUMNS):
            for block in _blocks(column, number, pitch):
                part = _part(block, larger, hyphens)
                if last and last.kind == part.kind == "paragraph" and _goes_on(last.text, part.text, block):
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


def _goes_on(text: str, following: str, block: _Block) -> bool:
    if block.opens_column:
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
    drawn = {run: place for place, run in enumerate(runs)}
    bands: list[tuple[bool, list[Run]]] = []
    for line in _lines(runs):
        crosses = any(run.left < gutter < run.right for run in line)
        if not bands or bands[-1][0] != crosses:
            bands.append((crosses, []))
        bands[-1][1].extend(line)
    for crosses, band in bands:
        band.sort(key=drawn.__getitem__)
        if crosses or _is_table(band, gutter):
            yield band
        else:
            yield from _columns([run for run in band if run.left < gutter], most - 1)
            yield from _columns([run for run in band if run.left >= gutter], most - 1)


def _gutter(runs: Sequence[Run]) -> float | None:
    """A place with lines of prose side by side on its left and its right."""
    lines = _lines(runs)
    edges = Counter(int(b.left) for line in lines for a, b in pairwise(line) if _is_prose(b))
    for edge, _ in edges.most_common(_GUTTERS_TRIED):
        gutter = edge - 2.0
        beside = [
            run
            for line in lines
            if line[0].right <= gutter <= line[-1].left
            and not any(run.left < gutter < run.right for run in line)
            for run in line
        ]
        if beside and not _is_table(beside, gutter):
            return gutter
    return None


def _is_prose(run: Run) -> bool:
    return run.text.count(" ") >= 2 and not _is_stamp(run)


def _is_stamp(run: Run) -> bool:
    stamp = read_stamp(run.text)
    return bool(stamp and stamp.end >= len(run.text) - 1)


def _is_table(runs: Sequence[Run], gutter: float) -> bool:
    """Cells are short, or are dates that stand beside other cells."""
    shared = [
        run
        for line in _lines(runs)
        if line[0].left < gutter <= line[-1].left
        for run in line
        if not _MARKER.fullmatch(f"{run.text} ")
    ]
    sides = [[run for run in shared if (run.left < gutter) == is_left] for is_left in (True, False)]
    return any(
        side and (median(len(run.text) for run in side) < 18 or sum(map(_is_stamp, side)) * 4 > len(side))
        for side in sides
    )


def _blocks(runs: Sequence[Run], page: int, pitch: float) -> list[_Block]:
    """The paragraphs and rows of a column. A table is drawn cell by cell, or else line by line."""
    blocks: list[_Block] = []
    margin = max(run.right for run in runs)
    for run in runs:
        cells = blocks[-1].cells if blocks else []
        if (
            cells
            and _MARKER.fullmatch(f"{cells[0][0].text} ")
            and len(cells[0]) == len(cells) == 1
            and cells[0][0].is_level_with(run)
            and not cells[0][0].text.isdigit()
        ):
            cells[0][0] = run._replace(text=f"{cells[0][0].text} {run.text}", left=cells[0][0].left)
        elif cells and _is_next_cell(cells, run):
            cells.append([run])
        elif cell := _cell_above(cells, run, pitch):
            cell.append(run)
        else:
            blocks.append(_Block([[run]], page, margin))
    blocks.sort(key=lambda block: min(cell[0].top for cell in block.cells))
    blocks[0].opens_column = True
    return _with_rows_apart(blocks)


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
    """Lines above the first cell of a row, which its other cells are not beside, are a paragraph."""
    found = []
    for block in blocks:
        first = block.cells[0]
        top = min((cell[0] for cell in block.cells[1:]), key=lambda run: run.top, default=None)
        at = next((at for at, line in enumerate(first) if top and at and line.is_level_with(top)), 0)
        if (
            at
            and top
            and (at < len(first) - 1 - at or at > len(first) - 1 - at)
            and len(block.cells[1]) + at >= len(first)
        ):
            found.append(_Block([first[:at]], block.page, block.margin, block.opens_column))
            block.cells[0], block.opens_column = first[at:], False
        found.append(block)
    return found


def _part(block: _Block, larger: Sequence[int], hyphens: Hyphens) -> Part:
    texts = []
    for cell in block.cells:
        text = cell[0].text
        for line, following in pairwise(cell):
            word = following.text.split()[0]
            room = (following.right - following.left) * (len(word) + 1) / len(following.text)
            # A line that stops short, or before a stamp or a bullet, is left for the text's layout to judge.
            is_kept = (
                line.right + 1.3 * room < block.margin
                or _MARKER.match(following.text)
                or following.text[0] == ">"
                or leading_stamp(following.text, 0, len(following.text))
            )
            text = _joined(text, following.text, "\n" if is_kept else " ", hyphens)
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
