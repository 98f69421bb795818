"""WordPress shortcodes in a description: `[a_name]`, `[name key=value]`, and a `[name]` that is closed."""

import re

_SHORTCODE = re.compile(r"\[(?:/[a-z][\w-]*|[a-z]+_\w*|[a-z][\w-]*\s[^\[\]=]*=[^\[\]]*)\]")


def without_shortcodes(text: str) -> str:
    closed = set(re.findall(r"\[/([\w-]+)\]", text))
    text = re.sub(r"\[([\w-]+)\]", lambda opening: "" if opening[1] in closed else opening[0], text)
    return _SHORTCODE.sub("", text)
