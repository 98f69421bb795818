"""Writing the shop's own values into `counterhand.toml`."""

import json
import os
import stat
from collections.abc import Mapping
from pathlib import Path

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from counterhand.core.errors import CounterhandError
from counterhand.core.private_files import write_private
from counterhand.core.text import comma_list
from counterhand.settings.loading import FILE_NAME, Settings, every_setting, first_problem, load_settings
from counterhand.settings.shop import ShopSettings

# By section, and then by key.
Values = Mapping[str, Mapping[str, object]]


def write_settings(home: Path, shop: Mapping[str, str], *, overwrite: bool = False) -> Path:
    """Set these `[shop]` values and leave the rest of the file. Changing a value needs `overwrite`."""
    path = home / FILE_NAME
    given = _checked(shop)
    if not path.exists():
        write_private(path, _new_file(given).encode())
        return path
    mode = stat.S_IMODE(path.stat().st_mode)
    try:
        text = _changed_file(path, given, overwrite)
    except (TOMLKitError, UnicodeDecodeError) as error:
        aside = path.with_suffix(".toml.bak")
        if not overwrite:
            raise CounterhandError(
                f"{path} cannot be read: {error}. Correct it, or pass --force to move it to {aside.name}."
            ) from None
        write_private(aside, path.read_bytes())
        text = _new_file(given)
    write_private(path, text.encode(), mode)
    return path


def change_settings(home: Path, values: Values) -> None:
    """As `set_settings`, for what an owner typed. Nothing is written unless all of it would take effect."""
    before = load_settings(home)
    after = with_values(before, values)
    for section, given in values.items():
        for key in given:
            is_changed = getattr(getattr(before, section), key) != getattr(getattr(after, section), key)
            if is_changed and (variable := f"COUNTERHAND_{section}__{key}".upper()) in os.environ:
                raise CounterhandError(f"The variable {variable} sets that, so change it there.")
    set_settings(home, values)


def with_values(settings: Settings, values: Values) -> Settings:
    """Return the settings as they would be with these values. A blank one stands for the default."""
    sections = {}
    for name, given in values.items():
        section = getattr(settings, name)
        merged = {key: getattr(section, key) for key in section.model_fields_set - set(given)}
        try:
            sections[name] = type(section).model_validate(merged | {k: v for k, v in given.items() if v})
        except ValidationError as error:
            raise CounterhandError(first_problem(error, name)) from None
    return settings.model_copy(update=sections)


def _checked(shop: Mapping[str, str]) -> dict[str, str]:
    try:
        return ShopSettings.model_validate(shop).model_dump(include=set(shop))
    except ValidationError as error:
        raise CounterhandError(first_problem(error, "shop")) from None


def set_settings(home: Path, values: Values) -> list[str]:
    """Set values by section, and remove those that are blank. Return the names of those that changed."""
    path = home / FILE_NAME
    if not path.exists():
        write_private(path, _new_file({}).encode())
    document, changes = tomlkit.parse(path.read_bytes().decode("utf-8-sig")), []
    for section, given in values.items():
        table = document.setdefault(_as_written(section, document), {})
        for key, value in given.items():
            if (table.get(written := _as_written(key, table)) or "") == (value or ""):
                continue
            changes.append(f"{section}.{key}")
            if value:
                table[written] = _inline(value) if isinstance(value, dict) else value
            else:
                del table[written]
    mode = 0o600 if values.get("mail", {}).get("password") else stat.S_IMODE(path.stat().st_mode)
    write_private(path, tomlkit.dumps(document).encode(), mode)
    return changes


def _inline(names: Mapping[str, str]) -> InlineTable:
    """A table of its own would stand between the section's other lines, and take those below it."""
    (table := tomlkit.inline_table()).update(names)
    return table


def _new_file(given: Mapping[str, str]) -> str:
    """Every setting that is not given stands as a comment."""
    values = ShopSettings().model_dump(include={"timezone", "language"}) | dict(given)
    lines = ["# Counterhand's settings. A variable such as COUNTERHAND_SHOP__CURRENCY overrides its line."]
    for section, key, field in every_setting():
        if f"[{section}]" not in lines:
            lines += ["", f"[{section}]"]
        is_given = section == "shop" and key in values
        value = values[key] if is_given else field.examples[0] if field.examples else field.default
        lines += [f"# {field.description}", f"{'' if is_given else '# '}{key} = {_literal(value)}"]
    return "\n".join(lines) + "\n"


def _literal(value: object) -> str:
    """JSON is TOML too, except for a table."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)} = {_literal(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "")


def _changed_file(path: Path, given: Mapping[str, str], overwrite: bool) -> str:
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
    shop = document.setdefault(_as_written("shop", document), {})
    if not isinstance(shop, dict):
        raise TOMLKitError("shop is not a [section]")
    changes = {key: value for key, value in given.items() if shop.get(_as_written(key, shop)) != value}
    defaults = ShopSettings().model_dump()
    taken = [
        f"shop.{key}" for key in changes if shop.get(_as_written(key, shop)) not in (None, defaults[key])
    ]
    if taken and not overwrite:
        raise CounterhandError(f"{path} sets {comma_list(taken)} already. Pass --force to change it.")
    if not changes and not overwrite:
        raise CounterhandError(f"{path} exists already. Edit it, or pass what to change with --force.")
    for key, value in changes.items():
        shop[_as_written(key, shop)] = value
    return tomlkit.dumps(document)


def _as_written(name: str, table: Mapping[str, object]) -> str:
    """Settings are read in any letter case."""
    return next((key for key in table if key.lower() == name), name)
