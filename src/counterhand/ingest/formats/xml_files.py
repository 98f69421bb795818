"""Streaming the records of an XML file, within the limits that every source file has."""

import re
from collections.abc import Collection, Iterator, Mapping
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import XMLParser

from counterhand.core.errors import CounterhandError
from counterhand.core.progress import Progress
from counterhand.ingest.formats.files import MAX_CELL_CHARACTERS, MAX_NESTING, SourceFile

MAX_RECORD_ELEMENTS = 100_000
_CHUNK_CHARACTERS = 1 << 18
_FIRST_TAG = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)


def root_name(file: SourceFile) -> str:
    """The name of the first element, in lower case."""
    return next(filter(None, _FIRST_TAG.findall(file.text(20_000))), "").lower()


def name_of(tag: str) -> str:
    """A tag without its namespace, in lower case."""
    return tag.rpartition("}")[2].lower()


def xml_records(file: SourceFile, names: Collection[str], progress: Progress) -> Iterator[Element]:
    """Yield each outermost element that has one of these names. No other is kept in memory."""
    collector = _Collector(file.name, names)
    parser = XMLParser(target=collector)
    stream = file.open()
    chunk = file.read(stream, _CHUNK_CHARACTERS).lstrip("\ufeff \t\r\n")
    try:
        while chunk:
            collector.count(len(chunk))
            parser.feed(chunk)
            yield from collector.take_records()
            progress("Reading", stream.buffer.tell(), len(file.data))
            chunk = file.read(stream, _CHUNK_CHARACTERS)
        parser.close()
        yield from collector.take_records()
    except DefusedXmlException:
        raise CounterhandError(f"{file.name} declares XML entities, which a feed has no need of.") from None
    except ParseError as error:
        problem = "is not well-formed XML" if chunk else "is cut off"
        raise CounterhandError(
            f"{file.name} {problem}: {ErrorString(error.code)} in line {error.position[0]}."
        ) from None


class _Collector:
    """An XML parser target that buffers only the records not yet taken."""

    def __init__(self, file_name: str, names: Collection[str]) -> None:
        self._file_name, self._names = file_name, names
        self._depth = self._record_depth = self._elements = self._length = self._read_since_tag = 0
        self._builder = TreeBuilder()
        self._records: list[Element] = []

    def take_records(self) -> list[Element]:
        records, self._records = self._records, []
        return records

    def count(self, characters: int) -> None:
        """Detect an oversized tag or comment, for which the parser emits no event until it ends."""
        self._check_length(self._read_since_tag - _CHUNK_CHARACTERS)
        self._read_since_tag += characters

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        self._read_since_tag = 0
        if self._depth > MAX_NESTING:
            raise self._refusal(f"is nested deeper than the limit of {MAX_NESTING} levels")
        if not self._record_depth and name_of(tag) in self._names:
            self._record_depth, self._elements, self._builder = self._depth, 0, TreeBuilder()
        if not self._record_depth:
            return
        self._elements += 1
        if self._elements > MAX_RECORD_ELEMENTS:
            raise self._refusal(f"has an item with more than the limit of {MAX_RECORD_ELEMENTS:,} elements")
        if self._depth <= self._record_depth + 1:
            self._length = 0
        self._builder.start(tag, dict(attributes))

    def data(self, text: str) -> None:
        if self._record_depth:
            self._length += len(text)
            self._check_length(self._length)
            self._builder.data(text)

    def end(self, tag: str) -> None:
        if self._record_depth:
            element = self._builder.end(tag)
            if self._depth == self._record_depth:
                self._records.append(element)
                self._record_depth = 0
        self._depth -= 1

    def close(self) -> None:
        """The parser calls this at the document's end."""

    def _check_length(self, length: int) -> None:
        if length > MAX_CELL_CHARACTERS:
            raise self._refusal(f"has a value longer than the limit of {MAX_CELL_CHARACTERS:,} characters")

    def _refusal(self, problem: str) -> CounterhandError:
        return CounterhandError(f"{self._file_name} {problem}.")
