from hypothesis import example, given, settings
from hypothesis import strategies as st

from counterhand.ingest.formats import markup

TAGS = ["<p>", "</p>", "<br />", "<ul>", "<li>", "</li>", "<h2>", "</h1>", "<b>", "</b>", "<span>", "</div>"]
TEXTS = ["Mug", " ", "\r\n", "\0", "<", ">", "&", "&amp;", "&not", "in;", "&#x41;", "&#128;", "&#1;", "&lt;p"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*TAGS, *TEXTS, "<script>", "<p hidden>"]), max_size=8).map("".join))
@example("&am<b>p;")
def test_plain_tags_are_removed_as_a_parser_removes_them(text):
    assert markup.plain_text(f"<p>{text}") == markup._parsed_text(f"<p>{text}")
