"""An import's warnings, grouped by kind so that one fault in a thousand rows is one warning."""

from dataclasses import dataclass, field

from counterhand.core.notices import Notice
from counterhand.core.text import comma_list

_MAX_EXAMPLES = 3


@dataclass
class _FileNote:
    sentence: str

    def render(self, most_places: int | None) -> str:
        return self.sentence


@dataclass
class _RowNote:
    message: str
    unit: str
    file_name: str
    example: str
    remedy: str
    places: list[int] = field(default_factory=list)

    def render(self, most_places: int | None) -> str:
        places = sorted(set(self.places))
        unit = f"{self.file_name}, {self.unit}" if self.file_name else self.unit.capitalize()
        numbers = comma_list(places, most_places or len(places))
        text = f"{unit}{'s' if len(places) > 1 else ''} {numbers}: {self.message}"
        if self.example:
            text += f" ({f'in {self.unit} {self.places[0]}, ' if len(places) > 1 else ''}{self.example})"
        return Notice("about_rows", self.remedy, text=f"{text}.")


@dataclass
class _CountedNote:
    kind: str
    remedy: str
    count: int = 0
    examples: list[str] = field(default_factory=list)

    def render(self, most_places: int | None) -> str:
        lead = ", such as " if self.count > len(self.examples) else ". See "
        text = f"{self.kind}: {self.count:,}{lead}{'; '.join(self.examples)}."
        return Notice("about_rows", self.remedy, text=text) if self.remedy else text


class Notes:
    def __init__(self) -> None:
        # What a `place` number refers to: a row as a spreadsheet shows it, or an item of a list.
        self.unit = "row"
        # The file that a `place` is in, where an import reads several.
        self.file_name = ""
        self._in_order: list[_FileNote | _RowNote | _CountedNote] = []
        self._by_row: dict[tuple[str, str], _RowNote] = {}
        self._counted: dict[str, _CountedNote] = {}

    def about_file(self, sentence: str) -> None:
        if (note := _FileNote(sentence)) not in self._in_order:
            self._in_order.append(note)

    def about_row(
        self, place: int, message: str, example: object = "", *, of_table: str = "", remedy: str = ""
    ) -> None:
        """Record a warning about one row of the main file, or of the file that `of_table` names.

        Every row's number is kept, but only the first row's `example`.
        """
        file_name = of_table or self.file_name
        if not (note := self._by_row.get((message, file_name))):
            note = _RowNote(message, "row" if of_table else self.unit, file_name, str(example), remedy)
            self._by_row[message, file_name] = note
            self._in_order.append(note)
        note.places.append(place)

    def count(self, kind: str, example: str, remedy: str = "") -> None:
        """Count one fault and keep only the first few examples, so that memory use is constant.

        `kind` names what is counted and how it was handled: "Items without an order, left out".
        """
        if not (note := self._counted.get(kind)):
            note = self._counted[kind] = _CountedNote(kind, remedy)
            self._in_order.append(note)
        note.count += 1
        if len(note.examples) < _MAX_EXAMPLES and example not in note.examples:
            note.examples.append(example)

    def extend(self, later: "Notes") -> None:
        """Take in warnings that were gathered apart, as if they had been given here."""
        for note in later._in_order:
            if isinstance(note, _FileNote):
                self.about_file(note.sentence)
            elif isinstance(note, _RowNote):
                if (own := self._by_row.setdefault((note.message, note.file_name), note)) is note:
                    self._in_order.append(note)
                else:
                    own.places += note.places
            elif (counted := self._counted.setdefault(note.kind, note)) is note:
                self._in_order.append(note)
            else:
                counted.count += note.count
                counted.examples = list(dict.fromkeys(counted.examples + note.examples))[:_MAX_EXAMPLES]

    def render(self, most_places: int | None = None) -> list[str]:
        return [note.render(most_places) for note in self._in_order]

    def first_row_problem(self) -> str | None:
        notes: list[_CountedNote | _RowNote] = [*self._counted.values(), *self._by_row.values()]
        return notes[0].render(_MAX_EXAMPLES) if notes else None
