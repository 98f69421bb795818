"""A saved web page as Markdown, without its menus, scripts or anything that a browser hides."""

from markdownify import ATX, markdownify

from counterhand.core.errors import CounterhandError
from counterhand.core.text import web_url
from counterhand.ingest.formats.markup import MAX_CHARACTERS, MAX_TAGS, visible_tree, without_scripts

_AROUND_THE_TEXT = "nav, aside, button, select, dialog, img, [aria-hidden=true], body > header, body > footer"


def as_markdown(file_name: str, markup: str) -> str:
    markup = without_scripts(markup)
    too_large = CounterhandError(
        f"{file_name} is past the limit for HTML: {MAX_TAGS:,} tags, {MAX_CHARACTERS:,} characters "
        "without its scripts, and a few hundred levels. Save its text alone."
    )
    if markup.count("<") >= MAX_TAGS or len(markup) > MAX_CHARACTERS:
        raise too_large
    tree = visible_tree(markup, _AROUND_THE_TEXT)
    for link in tree.css("a[href]"):
        href = link.attributes["href"] or ""
        if not web_url(href) and not href.lower().startswith("mailto:"):
            del link.attrs["href"]
    content = tree.css_first("main") or tree.body
    try:
        text: str = markdownify(
            (content and content.html) or "", heading_style=ATX, bullets="-", table_infer_header=True
        )
    except RecursionError:
        raise too_large from None
    return text
