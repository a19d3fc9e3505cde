"""PDF: the words of each page with their places, and the checks that come before reading them."""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from whenabouts import limits
from whenabouts.documents.document import Document, assemble, superscript
from whenabouts.documents.page_layout import Page, Run, parts_of
from whenabouts.errors import InputError
from whenabouts.results.doc import Notice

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
            word, (left, _, top, bottom), last = match[0], box(start), box(end - 1)
            if end - start > 1 and _NUMBERED.search(word):
                word = _without_marks(word, [box(at)[2:] for at in range(start, end)])
            is_spaced = (
                start > 0
                and characters[start - 1] == " "
                and not raw.FPDFText_IsGenerated(text.raw, start - 1)
            )
            word = word.translate(_SPELLING).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            yield Run(word, left, max(left, last[1]), top, bottom), is_spaced

    found = [each for each in words() if each[0].text]
    # Where spaces are drawn, any other gap parts two cells or two columns.
    draws_spaces = sum(is_spaced for _, is_spaced in found) * 2 > len(found)
    runs: list[Run] = []
    is_after_mark = False
    for word, is_spaced in found:
        run = runs[-1] if runs else None
        gap = (word.left - run.right) / max(run.height, 1) if run else 0
        if (
            run
            and run.is_level_with(word)
            and -0.5 < gap < (3 if is_spaced else 0.9 if not draws_spaces or is_after_mark else 0.15)
        ):
            is_after_mark = word.height < 0.85 * run.height and word.bottom < run.bottom - 0.2 * run.height
            said = (
                superscript(word.text, run.text)
                if is_after_mark
                else " " * (is_spaced or gap > 0.1) + word.text
            )
            runs[-1] = run._replace(text=run.text + said, right=word.right)
        else:
            runs.append(word)
            is_after_mark = False
    return Page(runs, height)


def _without_marks(word: str, heights: list[tuple[float, float]]) -> str:
    """`word`, given the top and the bottom of each character, without a raised footnote mark."""
    top, bottom = heights[0]
    raised = [at for at, (_, own) in enumerate(heights) if own < bottom - 0.2 * (bottom - top)]
    if not raised:
        return word
    start, end = raised[0], raised[-1] + 1
    return word[:start] + superscript(word[start:end], word[:start]) + word[end:]
