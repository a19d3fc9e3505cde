"""WikiWars (Mazur and Dale 2010): history articles whose time expressions have TIMEX2 values."""

import re
from pathlib import Path
from xml.etree import ElementTree

from whenabouts.corpora.annotated import Annotated
from whenabouts.corpora.location import require
from whenabouts.corpora.timeml import element_spans
from whenabouts.errors import DataError
from whenabouts.results.doc import Time

#: The corpus has no split. The grammar was developed on the other articles.
TEST_ARTICLES = ("03_AmCivWar", "11_ChineseCivWar", "17_AlgerianWar", "21_NigerianCivilWar")


def read_wikiwars(data: Path, *, test: bool) -> list[Annotated]:
    """The test articles, or the others. Expressions without a value are left out."""
    paths = sorted(require(data, "wikiwars").glob("*.key.xml"))
    chosen = [path for path in paths if (path.name.partition(".")[0] in TEST_ARTICLES) == test]
    if not chosen:
        raise DataError(
            f"{data / 'wikiwars'} holds none of the {'test' if test else 'development'} articles."
        )
    return [_read(path) for path in chosen]


def _read(path: Path) -> Annotated:
    try:
        root = ElementTree.parse(path).getroot()
    except (OSError, ElementTree.ParseError) as error:
        raise DataError(f"Cannot read {path} as WikiWars: {error}.") from error
    body, saved = root.find("TEXT"), root.find("DATETIME/TIMEX2")
    if body is None or saved is None:
        raise DataError(f"{path} lacks a TEXT or a DATETIME element, so it is not WikiWars.")
    text = "".join(body.itertext())
    marked = sorted((span, tag.get("val", "")) for tag, span in element_spans(body) if tag.get("val"))
    times = tuple(
        Time(id=f"t{number}", start=start, end=end, text=text[start:end], type=_type(value), value=value)
        for number, ((start, end), value) in enumerate(marked, 1)
    )
    return Annotated(
        document=path.name.partition(".")[0], text=text, date=saved.attrib["val"][:10], times=times
    )


def _type(value: str) -> str:
    """TIMEX2 has no types, but a value shows its own."""
    return "DURATION" if re.match("P[0-9TX]", value) else "TIME" if re.search("T[0-9A-Z]", value) else "DATE"
