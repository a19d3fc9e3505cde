"""HTML: the article that a reader sees, without what stands around it, and the page's own date."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from whenabouts import limits
from whenabouts.documents.decoding import decode
from whenabouts.documents.document import Document, Part, assemble, stated_date, superscript, table_row
from whenabouts.errors import InputError

_UNSEEN = (
    "script, style, template, noscript, iframe, svg, nav, select, button, rt, del, [hidden],"
    " [style*='display:none'], [style*='display: none'], [role=doc-noteref]"
)
_BESIDE = (
    "aside, footer, dialog, [role=complementary], [role=navigation], [role=banner], [role=contentinfo],"
    " div[title=header], div[title=footer], [class], [id]"
)
_BESIDE_NAME = re.compile(
    r"(?:^|\s)(?:(?:site|page|post|article|left|right|main)[-_])?(?:side-?bar|footer|comments|related|breadcrumbs?"
    r"|cookies?|newsletter|promo|advert(?:isement)?|ads?|share|trending|most-(?:read|popular)|recommended|navbox"
    r"|menu|mw-editsection)(?:[-_]\S*)?(?:\s|$)",
    re.I,
)
_DATE_TAGS = (
    "meta[property='article:published_time'], meta[name='article:published_time'], [itemprop=datePublished],"
    " meta[property='og:published_time'], time[pubdate], meta[name=date i], meta[name=pubdate i],"
    " meta[name=publishdate i], meta[name=publish-date i], meta[name=publish_date i], meta[name='dc.date' i],"
    " meta[name='dc.date.issued' i], meta[name='dcterms.issued' i], meta[name='dcterms.date' i],"
    " meta[name=citation_publication_date], meta[name=citation_date], meta[name=parsely-pub-date]"
)
_BYLINE_TIMES = (
    "time.published, time.entry-date, article header time, [class*=byline] time, [class*=meta] time"
)
_LINKED_DATE = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')
_BLOCKS = frozenset(
    {"address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog", "div", "dl"}
    | {"dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6"}
    | {"header", "hr", "legend", "li", "main", "ol", "p", "pre", "section", "summary", "table", "tr", "ul"}
)
# These hold nothing, or end where the next of their kind starts.
_NEVER_NESTED = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track"}
    | {"wbr", "a", "p", "li", "dd", "dt", "tr", "td", "th", "option"}
)
_TAG = re.compile(
    r"<(?P<raw>script|style)\b.*?(?:</(?P=raw)|\Z)|<(?P<closing>/?)(?P<name>[a-z][\w:-]*+)(?P<rest>[^<>]*+)",
    re.IGNORECASE | re.DOTALL,
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
# What lies between two pieces of text, from the weakest break to the strongest.
_GAPS = ("", " ", "\n", "\n\n")
_WIDEST_CELL = 100


class _Place(NamedTuple):
    """What the elements around a piece of text make of it."""

    kind: str = "paragraph"
    level: int | None = None
    verbatim: bool = False
    quoted: int = 0


def read_html(data: bytes, name: str) -> Document:
    tree = parse(decode(data, name))
    linked = (_LINKED_DATE.search(node.text()) for node in tree.css("script[type='application/ld+json']"))
    stated = [*map(_value, tree.css(_DATE_TAGS)), *(match[1] for match in linked if match)]
    _remove(tree.css(_UNSEEN))
    root = _article(tree)
    stated += map(_value, root.css(_BYLINE_TIMES) if root else ())
    return assemble(_parts(root), name, next(filter(None, map(stated_date, stated)), None))


def html_parts(html: str, *, mark_quotes: bool = False) -> Iterator[Part]:
    """All that a reader sees of a fragment. With `mark_quotes`, quoted lines start with ">"."""
    tree = parse(html)
    _remove(tree.css(_UNSEEN))
    return _parts(tree.body, mark_quotes)


def parse(html: str) -> LexborHTMLParser:
    _check_nesting(html)
    return LexborHTMLParser(html)


def _value(node: LexborNode) -> str:
    return node.attributes.get("content") or node.attributes.get("datetime") or node.text()


def _remove(nodes: list[LexborNode]) -> None:
    for node in reversed(list({node.mem_id: node for node in nodes}.values())):
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)


def _article(tree: LexborHTMLParser) -> LexborNode | None:
    """The page's main element, or its body, without sidebars, footers and comments."""
    if tree.body is None:
        return None
    whole = len(tree.body.text(strip=True))

    def is_beside(node: LexborNode) -> bool:
        attributes = node.attributes
        if node.tag in ("aside", "footer", "dialog") or attributes.get("title") in ("header", "footer"):
            return True
        names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
        is_named = node.tag not in _HEADINGS and node.tag != "main" and _BESIDE_NAME.search(names)
        has_role = attributes.get("role") in ("complementary", "navigation", "banner", "contentinfo")
        # A wrapper may be named for the sidebar that it makes room for.
        return (
            bool(is_named or has_role)
            and not node.css_first("main, h1")
            and len(node.text(strip=True)) < 0.8 * whole
        )

    _remove([node for node in tree.body.css(_BESIDE) if is_beside(node)])
    rest = len(tree.body.text(strip=True))
    for selector in ("article", "main, [role=main]"):
        found = tree.body.css(selector)
        if len(found) == 1 and len(found[0].text(strip=True)) * 2 > rest:
            return found[0]
    return tree.body


def _check_nesting(html: str) -> None:
    unclosed: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = (tag["name"] or "").lower()
        if not name or name in _NEVER_NESTED or (tag["rest"].endswith("/") and name not in _BLOCKS):
            continue
        step = -min(1, unclosed[name]) if tag["closing"] else 1
        unclosed[name] += step
        depth += step
        if depth > limits.HTML_NESTING:
            raise InputError(
                f"The HTML is nested more than {limits.HTML_NESTING:,} deep. Save it as plain text."
            )


def _parts(root: LexborNode | None, mark_quotes: bool = False) -> Iterator[Part]:
    written: list[str] = []
    gap, opened = "", _Place()
    for piece, place in [*_pieces(root), ("\n\n", opened)] if root else ():
        if piece in _GAPS:
            gap = "\n\n" if gap == piece == "\n" else max(gap, piece, key=_GAPS.index)
        else:
            opened = opened if written else place
            written += [gap if written else "", piece]
            gap = ""
        if gap == "\n\n" and written:
            text = "".join(written)
            if mark_quotes and opened.quoted:
                text = re.sub("(?m)^", ">" * opened.quoted + " ", text)
            yield Part(text, opened.kind, opened.level)
            written = []


def _pieces(root: LexborNode, *, in_cell: bool = False) -> Iterator[tuple[str, _Place]]:
    """Text and gaps, in order. The walk keeps its own stack, since unclosed tags nest a page deeply."""
    stack: list[tuple[LexborNode | str, _Place]] = [(root, _Place())]
    last = ""
    #: For each column, how many more rows a cell above reaches down, and its text.
    spanning: dict[int, tuple[int, str]] = {}
    while stack:
        node, place = stack.pop()
        if isinstance(node, str):
            yield node, place
        elif node.tag in ("-text", "sup"):
            text = superscript(node.text(), last) if node.tag == "sup" else node.text_content or ""
            last = text or last
            if place.verbatim:
                pieces = [text.rstrip("\n"), "\n" * text.endswith("\n")]
            else:
                text = _SPACES.sub(" ", text)
                pieces = [" " * text.startswith(" "), text.strip(" "), " " * text.endswith(" ")]
            yield from ((piece, place) for piece in pieces)
        elif node.tag == "br":
            yield "\n", place
        elif node.tag == "tr" and not in_cell and (cells := _cells(node, spanning)):
            row = place._replace(kind="table_row")
            yield from (("\n\n", place), (table_row(cells).text, row), ("\n\n", place))
        elif not _is_note_link(node):
            gap = "\n\n" if node.tag in _BLOCKS or node.tag in ("td", "th", "dt") else ""
            inner = _inside(node.tag or "", place)
            children = [(child, inner) for child in node.iter(include_text=True)]
            stack += [(gap, place), *reversed(children), (gap, place)]


def _inside(tag: str, place: _Place) -> _Place:
    if tag in _HEADINGS:
        return place._replace(kind="heading", level=_HEADINGS[tag])
    if tag == "li":
        return place._replace(kind="list_item")
    if tag == "pre":
        return place._replace(verbatim=True)
    return place._replace(quoted=min(place.quoted + 1, _WIDEST_CELL)) if tag == "blockquote" else place


def _is_note_link(node: LexborNode) -> bool:
    is_internal = node.tag == "a" and (node.attributes.get("href") or "").startswith("#")
    return (
        is_internal
        and bool(re.search("fn|note|ref", node.attributes["href"] or ""))
        and not superscript(node.text(), "")
    )


def _cells(row: LexborNode, spanning: dict[int, tuple[int, str]]) -> list[str]:
    """The texts of a row's cells. None for a row that only lays out a page."""
    nodes = [node for node in row.iter() if node.tag in ("td", "th")]
    if (len(nodes) < 2 and not spanning) or row.css_first("table, h1, h2, blockquote"):
        return []
    cells: list[str] = []
    for node in [*nodes, None]:
        while len(cells) in spanning:
            left, text = spanning.pop(len(cells))
            if left > 1:
                spanning[len(cells)] = left - 1, text
            cells.append(text)
        if node is not None:
            text = "".join(piece for piece, _ in _pieces(node, in_cell=True))
            if (rows := _span(node, "rowspan")) > 1:
                # A date holds for each row that it spans, while an event must not be told twice.
                spanning[len(cells)] = (
                    rows - 1,
                    text if len(text.strip()) < 40 and re.search(r"\d", text) else "",
                )
            cells += [text, *[""] * (_span(node, "colspan") - 1)]
    return cells


def _span(cell: LexborNode, attribute: str) -> int:
    value = cell.attributes.get(attribute) or ""
    return min(int(value), _WIDEST_CELL) if value.isdecimal() and len(value) < 5 else 1
