"""The base class and field types shared by all settings sections."""

import json
import re
from typing import Annotated, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
)
from pydantic.fields import FieldInfo
from pydantic_settings import NoDecode

from counterhand.core.text import lookup_key, quoted


class Section(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, frozen=True)


def _as_list(value: object) -> object:
    """An environment variable may hold `a,b` or `["a", "b"]`."""
    return (
        re.findall(r'[^\s,"]+', value.strip().removeprefix("[").removesuffix("]"))
        if isinstance(value, str)
        else value
    )


TextList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_as_list)]


def _as_names(value: object) -> object:
    """Accept one name or a list. Names may hold commas and spaces, so a variable lists several as JSON."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.lstrip().startswith("[") else [value] if value.strip() else []


NameList = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_as_names)]


def column_names(written: object) -> dict[str, str]:
    """Accept a table of headers by field, or a list such as `["name=Item"]`. A variable holds JSON."""
    if isinstance(written, str) and written.lstrip().startswith("{"):
        written = json.loads(written)
    if isinstance(written, dict):
        written = [f"{field}={header}" for field, header in written.items()]
    if not isinstance(written := _as_names(written), list | tuple):
        raise ValueError('write a list such as ["name=Item"]')
    columns: dict[str, str] = {}
    for each in map(str, written):
        field, equals, header = (part.strip() for part in each.partition("="))
        if not equals:
            raise ValueError(f'{quoted(each)} is not a field and a header, such as name="Item"')
        if columns.setdefault(field := re.sub("[ -]", "_", field.lower()), header) != header:
            raise ValueError(f"{quoted(field)} is given two columns")
    return columns


ColumnNames = Annotated[dict[str, str], NoDecode, BeforeValidator(column_names)]


_ADDRESS = re.compile(r"[A-Za-z0-9.!#$%&'*+/=^_`{|}~-]{1,64}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63}){0,8}")


def is_mail_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def _blank_or_an_address(text: str) -> str:
    if text and not is_mail_address(text):
        raise ValueError("write a bare address with no name, such as hello@shop.example")
    return text


MailAddress = Annotated[str, AfterValidator(_blank_or_an_address)]


def _as_table(value: object) -> object:
    return json.loads(value or "{}") if isinstance(value, str) else value


# A table from one name to another. A variable holds it as JSON.
NameTable = Annotated[
    dict[str, Annotated[str, Field(min_length=1, max_length=255)]], NoDecode, BeforeValidator(_as_table)
]


class _MayHoldSecret:
    pass


# Plain text that may hold a password or key by mistake. Like a `SecretStr`, it never appears in messages.
RedactedText = Annotated[str, _MayHoldSecret]


def is_secret(field: FieldInfo) -> bool:
    """Whether messages must omit the setting's value. This depends on its type, including nested types."""
    return any(map(_has_secret, (field.annotation, *field.metadata)))


def _has_secret(annotation: object) -> bool:
    return annotation in (SecretStr, _MayHoldSecret) or any(map(_has_secret, get_args(annotation)))


def outlet_name(text: str) -> str:
    """Outlets are named in lower case, so that `Market` and `market` are one."""
    name = lookup_key(text)
    if name and not re.fullmatch(r"\w[\w .&'-]{0,39}", name):
        raise ValueError("an outlet's name has up to 40 letters, digits, spaces and hyphens")
    return name


OutletName = Annotated[str, AfterValidator(outlet_name)]
