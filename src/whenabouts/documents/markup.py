"""The text of HTML and Markdown: what a reader sees, with a blank line between blocks."""

import re
from collections import Counter
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from whenabouts import limits
from whenabouts.errors import InputError

_UNSEEN = "script, style, template, noscript, iframe, svg, nav, select, button, rt, [hidden]"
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
_AS_TEXT = "Save it as plain text."
_SPACES = re.compile(r"[ \t\r\n\f]+")
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n[\w-]+ ?[:=].*?\n\1[ \t]*(?:\r?\n|\Z)", re.DOTALL)
# To Markdown, "1988. The plant opened." is a list item, whose number would be lost.
_YEAR_AS_BULLET = re.compile(r"^( {0,3}\d{4})([.)])(?=\s|\Z)", re.MULTILINE)
# What lies between two pieces of text, from the weakest break to the strongest.
_GAPS = ("", " ", "\t", "\n", "\n\n")


def html_text(html: str) -> str:
    """The text of a page's body. A table row is one line, so that a date stays with its event."""
    _check_nesting(html)
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_UNSEEN)):
        if node.tag not in ("html", "body"):
            node.decompose()
    written: list[str] = []
    gap = ""
    for piece in _pieces(tree.body) if tree.body else ():
        if piece in _GAPS:
            gap = "\n\n" if gap == piece == "\n" else max(gap, piece, key=_GAPS.index)
        else:
            written += [gap if written else "", piece]
            gap = ""
    return "".join(written)


def markdown_text(markdown: str) -> str:
    """The text of a CommonMark document, with its tables and code, and without its front matter."""
    from markdown_it import MarkdownIt

    # After a "#" or a "-", a no-break space would hide the heading or the item.
    markdown = markdown.replace("\xa0", " ")
    if front_matter := _FRONT_MATTER.match(markdown):
        markdown = markdown[front_matter.end() :]
    # Line breaks are kept, for the sentence splitter to judge: log lines are often pasted in bare.
    options = {"breaks": True, "maxNesting": limits.MARKDOWN_NESTING + 1}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    tokens = parser.parse(_YEAR_AS_BULLET.sub(r"\1\\\2", markdown))
    # The parser drops what lies deeper, and does not say so.
    if any(token.level >= limits.MARKDOWN_NESTING for token in tokens):
        raise InputError(f"The Markdown is nested more than {limits.MARKDOWN_NESTING} deep. {_AS_TEXT}")
    return html_text(parser.renderer.render(tokens, parser.options, {}))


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
            raise InputError(f"The HTML is nested more than {limits.HTML_NESTING:,} deep. {_AS_TEXT}")


def _pieces(root: LexborNode) -> Iterator[str]:
    """Text and gaps, in order. The walk keeps its own stack, since unclosed tags nest a page deeply."""
    stack: list[tuple[LexborNode | str, bool]] = [(root, False)]
    while stack:
        node, verbatim = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.tag == "-text":
            text = node.text_content or ""
            if verbatim:
                yield text.rstrip("\n")
                yield "\n" * text.endswith("\n")
            else:
                text = _SPACES.sub(" ", text)
                yield from (" " * text.startswith(" "), text.strip(" "), " " * text.endswith(" "))
        elif node.tag == "br":
            yield "\n"
        else:
            gap = "\n\n" if node.tag in _BLOCKS else "\t" if node.tag in ("td", "th") else ""
            children = list(node.iter(include_text=True))
            if node.tag in ("td", "th"):
                children = _unwrapped(children)
            inside = [(child, verbatim or node.tag == "pre") for child in reversed(children)]
            stack += [(gap, False), *inside, (gap, False)]


def _unwrapped(cell: list[LexborNode]) -> list[LexborNode]:
    """Word processors wrap each cell's text in a paragraph, which must not break the row."""
    filled = [node for node in cell if node.tag != "-text" or (node.text_content or "").strip()]
    if len(filled) == 1 and filled[0].tag in ("p", "div"):
        return list(filled[0].iter(include_text=True))
    return cell
