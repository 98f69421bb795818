"""The descriptor of Google."""

from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.xml_files import root_name
from counterhand.ingest.platform import Format, Platform, ProductReader
from counterhand.ingest.sources.google import feed_xml, products


def _file_reader(file: SourceFile) -> ProductReader | None:
    """XML with no element at its start is taken too, so that the parser says what is wrong with it."""
    if not file.text(16).startswith("<") or root_name(file) not in ("", *feed_xml.ROOTS):
        return None
    return lambda context: (products.NAME, products.read_xml(file, context))


GOOGLE = Platform(
    "Google",
    "Your shop's feed plugin writes a Google Merchant feed.",
    [Format(products.NAME, "products", products.recognises, products.read)],
    file_reader=_file_reader,
)
