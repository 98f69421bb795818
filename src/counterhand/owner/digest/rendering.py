"""A digest as text and as HTML. Both are one narrow column, for a phone."""

from counterhand.owner.digest.content import Digest
from counterhand.owner.pages.rendering import templates_of

# In the first lines of the HTML, so that an earlier digest can be told from any other file.
MARK = b'<meta name="generator" content="Counterhand digest">'


def as_text(digest: Digest) -> str:
    blocks = [[digest.subject], digest.cautions]
    blocks += [
        [each.title.upper(), *each.lines, *(f"- {item.text}" for item in each.items)]
        for each in digest.sections
    ]
    return "\n\n".join("\n".join(lines) for lines in blocks if lines) + "\n"


def as_html(digest: Digest) -> str:
    return templates_of(__package__).get_template("digest.html").render(digest=digest)
