"""Coercing arguments from the forms that hosts send, and explaining invalid ones."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from counterhand.core.text import clean_document, clean_line, comma_list, quoted_cell
from counterhand.serve.gate.errors import RefusedError
from counterhand.serve.gate.schemas import Schema

# No argument is nearly this long. Longer text is refused before any work is spent on it.
_LONGEST_TEXT = 20_000


class BadArgumentsError(RefusedError):
    code = "invalid_arguments"

    def __init__(self, names: Iterable[str], schema: Schema, given: Mapping[str, Any]) -> None:
        known = schema["properties"]
        sentences = []
        for name in dict.fromkeys(names):
            required = "is required and " if given.get(name) in (None, "") else ""
            sentences.append(f"`{name}` {required}must be {describe(known[name])}.")
        super().__init__(" ".join(sentences + unknown_argument_warnings(given, known)))


def unknown_argument_warnings(given: Iterable[str], known: Collection[str]) -> list[str]:
    """Without this, a model would take a whole shop's figure for the filtered one that it asked for."""
    if not (ignored := [quoted_cell(name) for name in given if name not in known]):
        return []
    valid = f"The arguments are: {comma_list(known, 20)}." if known else "This tool takes no arguments."
    return [f"Ignored: {comma_list(ignored, 20)}. No such filter or setting was applied. {valid}"]


def with_synonyms(
    arguments: Mapping[str, Any], known: Collection[str], synonyms: Iterable[Collection[str]]
) -> dict[str, Any]:
    """Give each argument the name that this tool has for it. Two names with different values are left."""
    renamed = dict(arguments)
    for names in synonyms:
        if own := next((name for name in names if name in known), None):
            for other in (name for name in names if name != own and name in renamed):
                if renamed.get(own) in (None, "") or renamed[other] in (None, "", renamed[own]):
                    value = renamed.pop(other)
                    renamed[own] = value if renamed.get(own) in (None, "") else renamed[own]
    return renamed


def coerce_arguments(
    arguments: Mapping[str, Any], schema: Schema, multiline: Collection[str] = ()
) -> dict[str, Any]:
    """Keep the known arguments, drop null and blank ones, and convert numbers where a string is expected.

    Strings given for numbers are left to the tool's own types, which accept "2" unless they are strict.
    """
    kept = {}
    for name, argument in schema["properties"].items():
        value, wanted = arguments.get(name), argument["type"]
        if isinstance(value, bool) and wanted != "boolean":
            raise BadArgumentsError([name], schema, arguments)
        if isinstance(value, int | float) and wanted == "string":
            value = str(value).removesuffix(".0")
        if isinstance(value, str):
            if len(value) > _LONGEST_TEXT:
                raise BadArgumentsError([name], schema, arguments)
            value = clean_document(value) if name in multiline else clean_line(value)
            if wanted == "array" and "enum" in argument["items"]:
                value = value.replace(",", " ").split() if "[" not in value else value
            elif wanted == "array" and argument["items"].get("type") == "string" and value[:1] not in "[":
                value = [value]
        if value not in (None, ""):
            kept[name] = value
    return kept


def describe(argument: Schema) -> str:
    """Describe the argument's valid values in words."""
    if "enum" in argument:
        return f"one of {comma_list(argument['enum'], 30)}"
    if argument["type"] == "boolean":
        return "true or false"
    if argument["type"] == "string":
        least, most = argument.get("minLength", 1), argument.get("maxLength")
        length = f" of {least} to {most} characters" if least > 1 else f" of at most {most} characters"
        pattern = f", matching {argument['pattern']}" if "pattern" in argument else ""
        return f"text{length if most else ''}{pattern}"
    if argument["type"] == "array" and "enum" in argument["items"]:
        return f"a list of any of {comma_list(argument['items']['enum'], 30)}"
    if argument["type"] == "array" and argument["items"].get("type") == "string":
        return f"a list of at most {argument['maxItems']} items, each {describe(argument['items'])}"
    if argument["type"] == "array" and "properties" in argument["items"]:
        fields = "; ".join(
            f"`{name}`, {describe(each)}" for name, each in argument["items"]["properties"].items()
        )
        return f"a list of {argument['minItems']} to {argument['maxItems']} objects with only: {fields}"
    noun = {"integer": "a whole number", "number": "a number"}.get(
        argument["type"], f"a JSON {argument['type']}"
    )
    if "minimum" in argument and "maximum" in argument:
        return f"{noun} from {argument['minimum']:,} to {argument['maximum']:,}"
    return f"{noun}, {argument['minimum']:g} or more" if "minimum" in argument else noun
