"""PDF: the words of each page with their places, and the checks that come before reading them."""

import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from whenabouts import limits
from whenabouts.documents.document import Document, assemble, superscript
from whenabouts.documents.page_layout import Page, Run, parts_of
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice
from whenabouts.text.structure.stamps import read_stamp

# PDFium is not thread-safe, even for separate documents.
_LOCK = threading.Lock()
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_CHUNK = 2**16
# PDFium gives a hyphen at the end of a line as one of these, and drops the line end.
_HYPHENS = "\x02\ufffe"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_SPELLING = str.maketrans(
    {
        "\x02": "-",
        "\ufffe": "-",
        "ﬀ": "ff",
        "ﬁ": "fi",
        "ﬂ": "fl",
        "ﬃ": "ffi",
        "ﬄ": "ffl",
        "\uf0b7": "•",
        "\uf0a7": "•",
        "\0": "",
    }
)
_NUMBERED = re.compile(r"[\d\]*†‡][.,;:)]?\Z|\d")
_RAISED = re.compile(r"[\d\W]+|st|nd|rd|th")
_OCR = "Run OCR on it first, with ocrmypdf for example."


def read_pdf(data: bytes, name: str) -> Document:
    """A PDF's creation date is when it was saved, so the document has no date of its own."""
    _check_streams(data, name)
    with _LOCK, closing(_open(data, name)) as pdf:
        if len(pdf) > limits.PDF_PAGES:
            raise InputError(
                f"{name} has {len(pdf):,} pages, and the limit is {limits.PDF_PAGES:,}. Split it."
            )
        pages, scans, size = [], [], 0
        for number in range(len(pdf)):
            with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
                size += text.count_chars()
                limits.check_size(size, name)
                pages.append(_page(text, page.get_size(), page.get_rotation()))
                # A scan may have a stamp or a page number of real text.
                is_bare = sum(len(run.text.split()) for run in pages[-1].runs) < 5
                if is_bare and any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])):
                    scans.append(number + 1)
    if len(scans) == len(pages) or not any(page.runs for page in pages):
        raise InputError(f"{name} is a PDF without text: a scan, it seems. {_OCR}")
    listed = ", ".join(map(str, scans))
    warnings = (
        [Notice(kind="unread", message=f"Pages that are images were not read: {listed}. {_OCR}")]
        if scans
        else []
    )
    return assemble(parts_of(pages), name, warnings=warnings)


def _open(data: bytes, name: str) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is an encrypted PDF. Save a copy without its password.") from error
        raise InputError(f"{name} is a PDF that is damaged or cut short.") from error


def _check_streams(data: bytes, name: str) -> None:
    """PDFium unpacks a stream whole, however large it turns out, so each is measured first."""
    total = done = 0
    for stream in _STREAM.finditer(data):
        is_image = _IMAGE.search(data, max(done, data.rfind(b" obj", done, stream.start())), stream.start())
        done = stream.end()
        packed = memoryview(data)[done:]
        while not is_image and (unpacked := _inflated(packed)):
            total += len(unpacked)
            if len(unpacked) > limits.PDF_STREAM_BYTES or total > limits.UNPACKED_BYTES:
                limit = limits.UNPACKED_BYTES if total > limits.UNPACKED_BYTES else limits.PDF_STREAM_BYTES
                raise InputError(f"{name} would unpack to more than the limit of {limit:,} bytes.")
            packed = memoryview(unpacked)  # It may be compressed twice.


def _inflated(packed: memoryview) -> bytearray:
    """What the start of `packed` inflates to, up to just past the limit."""
    inflater, unpacked = zlib.decompressobj(), bytearray()
    with suppress(zlib.error):
        for start in range(0, len(packed), _CHUNK):
            unpacked += inflater.decompress(
                packed[start : start + _CHUNK], limits.PDF_STREAM_BYTES + 1 - len(unpacked)
            )
            if inflater.eof or len(unpacked) > limits.PDF_STREAM_BYTES:
                break
    return unpacked


def _characters(text: pdfium.PdfTextPage) -> str:
    """One character for each of PDFium's, so that an index into the one is an index into the other."""
    whole = text.get_text_range(errors="surrogatepass")
    if len(whole) == text.count_chars():
        return whole
    return "".join(
        chr(min(raw.FPDFText_GetUnicode(text.raw, at), 0x10FFFF)) for at in range(text.count_chars())
    )


def _page(text: pdfium.PdfTextPage, size: tuple[float, float], rotation: int) -> Page:
    """The page's runs of words, in the order in which they are drawn."""
    characters, rect = _characters(text), raw.FS_RECTF()
    width, height = size

    def box(at: int) -> tuple[float, float, float, float]:
        """Left, right, top and bottom, counted from the top left of the page as it is shown."""
        raw.FPDFText_GetLooseCharBox(text.raw, at, rect)
        if rotation == 90:
            return rect.bottom, rect.top, rect.left, rect.right
        if rotation == 270:
            return width - rect.top, width - rect.bottom, height - rect.right, height - rect.left
        return rect.left, rect.right, height - rect.top, height - rect.bottom

    def words() -> Iterator[tuple[Run, bool]]:
        """Each word, and whether a space was drawn before it, as opposed to a gap left."""
        for match in _WORD.finditer(characters):
            start, end = match.span()
            word, first, last = match[0], box(start), box(end - 1)
            # The box of a ligature is only as high as its ink.
            left, top, bottom = first[0], *max(first[2:], last[2:], key=lambda edges: edges[1] - edges[0])
            if end - start > 1 and _NUMBERED.search(word):
                word = _without_marks(word, [box(at)[2:] for at in range(start, end)])
            is_spaced = (
                start > 0
                and characters[start - 1] == " "
                and not raw.FPDFText_IsGenerated(text.raw, start - 1)
            )
            word = word.translate(_SPELLING).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if word:
                yield Run(word, left, max(left, last[1]), top, bottom), is_spaced

    lines: list[list[tuple[Run, bool]]] = []
    for word, is_spaced in words():
        last = lines[-1][-1][0] if lines else None
        if not (last and last.is_level_with(word) and word.left > last.left - 0.5 * last.height):
            lines.append([])
        elif _is_raised(word, last):
            mark = superscript(word.text, last.text)
            lines[-1][-1] = last._replace(text=last.text + mark, right=word.right), lines[-1][-1][1]
            continue
        lines[-1].append((word, is_spaced))
    ends = Counter(round(line[-1][0].right) for line in lines if len(line) > 2)
    wide = [_wide_gaps([word for word, _ in line], ends) for line in lines]
    stops = {round(line[at][0].left) for line, own in zip(lines, wide, strict=True) for at in own}
    return Page(
        [run for line, own in zip(lines, wide, strict=True) for run in _runs(line, own, stops)], height
    )


def _is_raised(word: Run, last: Run) -> bool:
    """Whether `word` is a superscript to the last, as opposed to the higher first line of the next cell."""
    is_small_and_close = word.height < 0.85 * last.height and word.left - last.right < 0.4 * last.height
    is_higher = word.bottom < last.bottom - 0.2 * last.height
    return is_small_and_close and is_higher and bool(_RAISED.fullmatch(word.text))


def _wide_gaps(words: Sequence[Run], ends: Counter[int]) -> set[int]:
    """The places of the words that begin another cell or column. `ends` counts where the page's lines end.

    The gaps of a justified line may be as wide, but are all alike, and the line reaches the margin.
    So may the space of a typewriter's font, which is as wide as its letters.
    """
    gaps = [(b.left - a.right) / max(a.height, 1) for a, b in pairwise(words)]
    letters = [(word.right - word.left) / len(word.text) for word in words]
    if len(gaps) == 1 and ends[round(words[1].right)] > 1 and not read_stamp(words[1].text):
        return set()
    return {
        at + 1
        for at, gap in enumerate(gaps)
        if gap > 0.7
        and words[at + 1].left - words[at].right > 1.15 * min(letters[at : at + 2])
        and all(abs(gap - other) > 0.05 * gap for other in gaps[:at][-1:] + gaps[at + 1 : at + 2])
    }


def _runs(line: Sequence[tuple[Run, bool]], wide: set[int], stops: set[int]) -> Iterator[Run]:
    """A line's words, parted into cells. `stops` are where the cells of the page's other lines begin."""
    draws_spaces = any(is_spaced for _, is_spaced in line)
    run = line[0][0]
    for at, (word, is_spaced) in enumerate(line[1:], 1):
        gap = (word.left - run.right) / max(word.height, 1)
        # A cell that is full leaves only a narrow gap before the next.
        is_in_row = bool(wide) and (at > min(wide) or (draws_spaces and not is_spaced))
        if at in wide or (is_in_row and round(word.left) in stops):
            yield run
            run = word
        else:
            space = "" if word.text[0] in ",.;" and gap < 0.15 else " "
            run = run._replace(text=run.text + space + word.text, right=word.right)
    yield run


def _without_marks(word: str, heights: list[tuple[float, float]]) -> str:
    """`word`, given the top and the bottom of each character, without a raised footnote mark."""
    top, bottom = heights[0]
    raised = [at for at, (_, own) in enumerate(heights) if own < bottom - 0.2 * (bottom - top)]
    if not raised:
        return word
    start, end = raised[0], raised[-1] + 1
    return word[:start] + superscript(word[start:end], word[:start]) + word[end:]
