"""The descriptor of Yandex."""

from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.xml_files import root_name
from counterhand.ingest.platform import Format, Platform, ProductReader
from counterhand.ingest.sources.yandex import products_xml


def _file_reader(file: SourceFile) -> ProductReader | None:
    if not file.text(16).startswith("<") or root_name(file) != products_xml.ROOT:
        return None
    return lambda context: (products_xml.NAME, products_xml.read(file, context))


YANDEX = Platform(
    "Yandex",
    "Your shop's feed plugin writes a YML feed.",
    [Format(products_xml.NAME)],
    file_reader=_file_reader,
)
