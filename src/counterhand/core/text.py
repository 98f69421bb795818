"""Sanitising untrusted text, and normalising it for comparison."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from counterhand.core.masking import mask_contacts, mask_emails

# A spreadsheet's own number for a time, which the owner has to see to find the cause.
_SPREADSHEET_TIME = re.compile(r"4\d{4}\.\d{6,}")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2"
    r"\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    r"\ud800-\uf8ff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc\ufffe\uffff\U000110bd\U000110cd"
    r"\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U0010ffff]"
)
# Persian and the Indic scripts need zero-width joiners, so one between two of their letters is kept.
_STRAY_JOINER = re.compile(r"[\u200c\u200d](?:(?<![\u0620-\u0dff].)|(?![\u0620-\u0dff]))")
# Normalising takes quadratic time in a run of combining marks.
_LONG_RUN_OF_MARKS = re.compile(r"([^\w\x00-\x7f]{100})[^\w\x00-\x7f]+")
_WEB_URL = re.compile(r"https?://[^\s/?#<>\"]+[^<>\"]*", re.IGNORECASE)
_MAX_URL_LENGTH = 2048


def _visible(text: str) -> str:
    if text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = _STRAY_JOINER.sub("", _INVISIBLE.sub("", _TERMINAL_CODE.sub("", text)))
    return unicodedata.normalize("NFC", _LONG_RUN_OF_MARKS.sub(r"\1", text))


def clean_line(text: str) -> str:
    """One line with single spaces and no invisible or control characters."""
    if text.isascii() and text.isprintable():
        return " ".join(text.split()) if "  " in text else text.strip()
    return " ".join(_visible(text).split())


def clean_paragraphs(text: str) -> str:
    """Apply `clean_line` to each line, and drop blank lines."""
    return "\n".join(filter(None, map(_single_spaced, _visible(text).splitlines())))


def _single_spaced(line: str) -> str:
    # No whitespace but the plain space is printable.
    return line.strip() if "  " not in line and line.isprintable() else " ".join(line.split())


def clean_document(text: str) -> str:
    """Text without invisible characters, keeping the indentation and blank lines that Markdown needs."""
    return "\n".join(_visible(text).splitlines()).strip()


def lookup_key(text: str) -> str:
    """Normalise text for comparison, ignoring letter case, character width and extra whitespace."""
    if text.isascii() and text.isprintable():
        return " ".join(text.lower().split()) if "  " in text else text.lower().strip()
    return clean_line(unicodedata.normalize("NFKC", _visible(text)).casefold())


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def slug(text: str) -> str:
    """Lower-case words of any script, joined by hyphens."""
    kept = (c if unicodedata.category(c)[0] in "LNM" else " " for c in re.sub("['’]", "", lookup_key(text)))
    return "-".join("".join(kept).split())


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def quoted(value: object) -> str:
    """Sanitise, shorten and quote an untrusted value for use in a message. Email addresses are masked."""
    return f'"{shorten(mask_emails(clean_line(str(value)[:400])), 60)}"'


def quoted_cell(value: object) -> str:
    """Quote a cell that is not what its column should hold, and so may be a phone or card number too."""
    text = clean_line(str(value)[:400])
    return quoted(text if _SPREADSHEET_TIME.fullmatch(text) else mask_contacts(text))


def comma_list(items: Iterable[object], most: int = 10) -> str:
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def and_list(items: Sequence[str]) -> str:
    """Return "a, b and c"."""
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def web_url(text: str) -> str | None:
    """Return the text if it is an http(s) URL, and None for anything else, such as `javascript:`."""
    if not text:
        return None
    url = clean_line(text).replace(" ", "%20")
    url = "https:" + url if url.startswith("//") else url
    return url if len(url) <= _MAX_URL_LENGTH and _WEB_URL.fullmatch(url) else None
