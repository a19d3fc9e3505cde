"""Markdown: CommonMark with tables, and the date in its front matter."""

import re

from markdown_it import MarkdownIt

from whenabouts import limits
from whenabouts.documents.decoding import decode
from whenabouts.documents.document import Document, assemble, stated_date
from whenabouts.documents.html import html_parts
from whenabouts.errors import InputError
from whenabouts.text.structure.mail import front_matter

# To Markdown, "1988. The plant opened." is a list item, whose number would be lost.
_YEAR_AS_BULLET = re.compile(r"^( {0,3}\d{4})([.)])(?=\s|\Z)", re.MULTILINE)
# To Markdown, the nick in "14:02 <ana> hello" is a tag.
_NICK = re.compile(r"(?<=:\d\d)(\]? +)<(?=[^\s<>]{1,30}> )")


def read_markdown(data: bytes, name: str) -> Document:
    # After a "#" or a "-", a no-break space would hide the heading or the item.
    markdown = decode(data, name).replace("\xa0", " ")
    limits.check_length(markdown, name)
    body, stamp = front_matter(markdown)
    # Line breaks are kept, for the sentence splitter to judge: log lines are often pasted in bare.
    options = {"breaks": True, "maxNesting": limits.MARKDOWN_NESTING + 1}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    tokens = parser.parse(_NICK.sub(r"\1&lt;", _YEAR_AS_BULLET.sub(r"\1\\\2", markdown[body:])))
    # The parser drops what lies deeper, and does not say so.
    if any(token.level >= limits.MARKDOWN_NESTING for token in tokens):
        raise InputError(
            f"The Markdown is nested more than {limits.MARKDOWN_NESTING} deep. Save it as plain text."
        )
    date = stated_date(markdown[stamp.start : stamp.end]) if stamp else None
    return assemble(html_parts(parser.renderer.render(tokens, parser.options, {})), name, date)
