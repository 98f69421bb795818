"""Extracting the visible text from a shop's HTML."""

import html
import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser

from counterhand.core.text import clean_line, clean_paragraphs

# Deep nesting, many attributes and unclosed formatting tags each make an HTML parser quadratic.
# These limits still allow far more text than a snapshot keeps.
MAX_TAGS = 5000
MAX_CHARACTERS = 200_000
_LONG_TAG = re.compile(r"<(\w+)\s[^<>]{4000,}+>")
_FORMATTING_TAG = re.compile(
    r"<(/?)(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)(?=[\s/>])", re.I
)
_HIDDEN_ELEMENTS = (
    "script, style, template, noscript, iframe, object, svg, title, [hidden], "
    '[style*="display:none" i], [style*="display: none" i]'
)
# Most descriptions have only these, which hide and move nothing. A parser takes ten times as long over them.
_PLAIN_TAG = re.compile(r"</?(?:p|div|br|li|ul|ol|h[1-6]|b|i|u|em|strong|span) ?/?>")
_BLOCK = re.compile(
    r"<(?=/?(?:p|div|br|li|ul|ol|tr|table|h[1-6]|hr|dt|dd|section|blockquote)\b)", re.IGNORECASE
)
_TABLE_ROW = re.compile(r"<tr\b(?:(?!<tr\b).)*?</tr>", re.IGNORECASE | re.DOTALL)
_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)
_INLINE_TAG = re.compile(r"</?(?:b|i|em|strong|span|br|sup|sub|small|font|p)(?:\s[^<>]*)?/?>", re.IGNORECASE)
_SCRIPT = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|svg)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
_ENTITY = re.compile(r"&#?\w{1,32};")


def plain_text(markup: str) -> str:
    """A description without tags, scripts, styles or hidden elements."""
    if "<" not in markup:
        return clean_paragraphs(_unescape(markup))
    if len(markup) <= MAX_CHARACTERS and markup.count("<") < MAX_TAGS:
        pieces = _PLAIN_TAG.split(_BLOCK.sub("\n<", markup))
        if "<" not in (text := "".join(pieces)):
            return clean_paragraphs("".join(map(html.unescape, pieces)) if "&" in text else text)
    return _parsed_text(markup)


def _parsed_text(markup: str) -> str:
    markup = _LONG_TAG.sub(r"<\1>", "<".join(markup.split("<", MAX_TAGS)[:MAX_TAGS]))[:MAX_CHARACTERS]
    markup = _FORMATTING_TAG.sub(r"<\1span", markup)
    markup = _TABLE_ROW.sub(_on_one_line, _BLOCK.sub("\n<", markup))
    tree = visible_tree(markup)
    return clean_paragraphs(tree.body.text() if tree.body else "")


def visible_tree(markup: str, *also_hidden: str) -> LexborHTMLParser:
    """Parse HTML that is within the limits, and remove what a browser hides and these selectors match."""
    tree = LexborHTMLParser(markup)
    # Remove children first, because removing a parent frees its children. Two selectors may match one node.
    hidden = {node.mem_id: node for node in tree.css(", ".join((_HIDDEN_ELEMENTS, *also_hidden)))}
    for node in reversed(hidden.values()):
        node.decompose()
    return tree


def without_scripts(markup: str) -> str:
    """Remove the bulk of a saved page before it is measured: comments, scripts, styles and drawings."""
    return _LONG_TAG.sub(r"<\1>", _SCRIPT.sub("", markup))


@lru_cache(maxsize=8192)  # Brands, tags and option values recur in every product.
def plain_line(text: str) -> str:
    """A name without the entities and formatting tags that shops leave in names. `Size <M>` stays whole."""
    if "&" in text or "<" in text:
        text = _unescape(_INLINE_TAG.sub(lambda tag: " " if "br" in tag[0][:3].lower() else "", text))
    return clean_line(text)


def _on_one_line(row: re.Match[str]) -> str:
    """Keep a table row together, so that a label stays beside its value."""
    return _CELL_END.sub(" \\g<0>", " ".join(row[0].split()))


def _unescape(text: str) -> str:
    # `html.unescape` alone would also read "salt&notes" as holding the entity `&not`.
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
