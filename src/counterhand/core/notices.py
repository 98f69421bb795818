"""A warning, data gap or error that other code acts on or words anew: a code, its values and a remedy.

The wordings are in `locales/`. `Notice("no_currency", "set_currency", name="a.csv")` ends in "import with
--currency" in a terminal, and in "Choose your currency when you import it" in the console.
"""

from collections.abc import Callable
from string import Formatter
from typing import Any, Literal, Self

from counterhand.locales import FALLBACK, language_file

# Where a notice is shown: in a tool's result, by a command or `ask`, by `sync`, or in the console.
Surface = Literal["tool", "terminal", "sync", "console"]
# In a tool result's `_meta`: the notices among its `warnings` and `data_gaps`, or the one that is its error.
NOTICES_KEY = "counterhand/notices"


class Notice(str):
    """As a string, a notice is the English sentence that results give. Its values must fit into JSON."""

    code: str
    remedy: str
    values: dict[str, Any]

    def __new__(cls, code: str, remedy: str = "", /, **values: Any) -> Self:
        notice = super().__new__(cls, _sentences(code, remedy, values, "tool", FALLBACK, NoticeFormatter()))
        notice.code, notice.remedy, notice.values = code, remedy, values
        return notice

    def __getnewargs_ex__(self) -> tuple[tuple[str, str], dict[str, Any]]:
        return (self.code, self.remedy), self.values

    def with_remedy(self, remedy: str) -> "Notice":
        return Notice(self.code, remedy, **self.values)

    def for_orders(self, count: int) -> "Notice":
        """Return the same data gap, as one that concerns only so many of the orders."""
        return Notice(self.code, self.remedy, **self.values, only_orders=count)


class NoticeFormatter(Formatter):
    """Fills in a wording's fields: `{count}` is 1,200, `{count:order}` is 1,200 orders, `{day:day}` a day."""

    def __init__(
        self, number: Callable[[float], str] = "{:,}".format, day: Callable[[str], str] = str
    ) -> None:
        self._number, self._day = number, day

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, str):
            return self._day(value) if format_spec == "day" else value
        number = self._number(int(value) if value == int(value) else value)
        return f"{number} {format_spec}{'' if value == 1 else 's'}" if format_spec else number


def worded(
    message: str, surface: Surface, language: str = FALLBACK, formatter: NoticeFormatter | None = None
) -> str:
    """A message that is no `Notice` has one wording, which is returned as it is."""
    if not isinstance(message, Notice):
        return message
    formatter = formatter or NoticeFormatter()
    return _sentences(message.code, message.remedy, message.values, surface, language, formatter)


def code_of(message: str) -> str:
    return message.code if isinstance(message, Notice) else ""


def to_json(message: str) -> Any:
    if not isinstance(message, Notice):
        return message
    return {"code": message.code, "remedy": message.remedy, "values": message.values}


def from_json(record: Any) -> str:
    return record if isinstance(record, str) else Notice(record["code"], record["remedy"], **record["values"])


def _sentences(
    code: str, remedy: str, values: dict[str, Any], surface: Surface, language: str, formatter: Formatter
) -> str:
    parts = [("notices", "only_orders")] if "only_orders" in values else []
    parts += [("notices", code), ("remedies", remedy)] if remedy else [("notices", code)]
    templates = (_template(section, name, surface, language) for section, name in parts)
    return " ".join(formatter.vformat(template, (), values) for template in templates if template)


def _template(section: str, name: str, surface: Surface, language: str) -> str:
    """A wording is one text, or a table by surface in which `terminal` serves for those not named."""
    wording = language_file(language)[section].get(name)
    if wording is None:
        wording = language_file(FALLBACK)["english_only"][section][name]
    return str(wording if isinstance(wording, str) else wording.get(surface, wording["terminal"]))
