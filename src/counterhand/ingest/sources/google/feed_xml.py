"""The items of an RSS or Atom feed."""

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element

from counterhand.core.progress import Progress
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.xml_files import name_of, xml_records

ROOTS = ("rss", "feed", "rdf", "channel")
_ATOM_NAMES = {"summary": "description", "content": "description"}


def xml_items(file: SourceFile, wanted: Collection[str], progress: Progress) -> Iterator[dict[str, str]]:
    """Yield each item's wanted attributes. Only direct children count, since shipping has a price too."""
    for item in xml_records(file, ("item", "entry"), progress):
        plain: dict[str, str] = {}
        google: dict[str, str] = {}
        for child in item:
            name = _ATOM_NAMES.get(name := name_of(child.tag), name)
            if name in wanted and (text := _text(child).strip()):
                (google if "google" in child.tag.rpartition("}")[0].lower() else plain).setdefault(name, text)
        yield plain | google


def _text(element: Element) -> str:
    is_link = name_of(element.tag) == "link" and element.get("rel", "alternate") == "alternate"
    parts = [element.get("href", "") if is_link else "", element.text or ""]
    for child in element:
        # This stands beside the content of a structured title or description, and is no part of it.
        if name_of(child.tag) != "digital_source_type":
            parts += [" ", _text(child)]
        parts.append(child.tail or "")
    return "".join(parts)
