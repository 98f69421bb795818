"""Cutting a page into passages that each answer one question."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from counterhand.snapshots.pages.model import StorePage

_LONGEST_PASSAGE = 800
# A Markdown heading, a line in bold, or a question on a line of its own, as an FAQ has them.
_HEADING = re.compile(r"(?m)^(#{1,6} +\S.*|\*\*[^*\n]{1,200}\*\*:?|[^\n|]{1,200}\?\**) *$")


class Passage(NamedTuple):
    page: StorePage
    # The heading that it stands under, or a blank. `text` starts with it.
    heading: str
    text: str


def passages_of(page: StorePage) -> list[Passage]:
    before, *rest = _HEADING.split(page.markdown)
    sections = [("", before), *zip(rest[::2], rest[1::2], strict=True)]
    passages, headings = [], ""
    for heading, body in sections:
        # A heading with no text of its own, such as "Returns" above its first question, goes with the next.
        headings = f"{headings}\n{heading}".strip()[-_LONGEST_PASSAGE:]
        for part in _parts(body):
            passages.append(Passage(page, headings, f"{headings}\n{part}".strip()))
        headings = "" if body.strip() else headings
    return passages + [Passage(page, headings, headings)] * bool(headings)


def _parts(body: str) -> Iterator[str]:
    """Join paragraphs up to the longest passage. A longer one is cut between lines, or else between words."""
    part = ""
    for paragraph in re.split(r"\n\s*\n", body.strip()):
        if part and len(part) + len(paragraph) > _LONGEST_PASSAGE:
            yield part.strip()
            part = ""
        for line in paragraph.splitlines():
            for piece in textwrap.wrap(line, _LONGEST_PASSAGE):
                if part and len(part) + len(piece) > _LONGEST_PASSAGE:
                    yield part.strip()
                    part = ""
                part += f"{piece}\n"
        part += "\n" * bool(part)
    if part.strip():
        yield part.strip()
