"""A server's entry in a host's configuration, and merging it into the host's file."""

import json
import os
import stat
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.core.private_files import write_private
from counterhand.core.text import quoted
from counterhand.owner.connect import commented_json
from counterhand.owner.connect.hosts import Host
from counterhand.settings.fields import is_mail_address

Entry = dict[str, Any]


class Merged(NamedTuple):
    is_changed: bool
    backup: Path | None = None
    replaced_command: str = ""


def entry_for(host: Host, caller: str, command: Sequence[str], *, with_shopper: bool) -> Entry:
    """Hosts pass on almost no environment variables, so the entry includes the local shopper's."""
    shopper = ("STOREFRONT_SHOPPER_ID", "STOREFRONT_SHOPPER_EMAIL") if with_shopper else ()
    variables = {"COUNTERHAND_AUDIT__CALLER": caller} | {
        n: os.environ[n] for n in shopper if os.environ.get(n)
    }
    if (email := variables.get("STOREFRONT_SHOPPER_EMAIL")) and not is_mail_address(email.strip()):
        raise CounterhandError("STOREFRONT_SHOPPER_EMAIL is not an email address.")
    for text in (*command, *variables.values()):
        if "${" in text:
            raise CounterhandError(
                f"A host would take the ${{ in {text} for a variable. Use a name without it."
            )
    entry = {"command": command[0], "args": list(command[1:]), "env": variables}
    return {"type": "stdio", **entry} if host.needs_type_field else entry


def merge(host: Host, file: Path, name: str, entry: Entry) -> Merged:
    before = file.read_bytes() if file.is_file() else None
    text, servers = _read(host, file, before or b"")
    old = servers.get(name, {})
    if not isinstance(old, dict) or (
        old and "counterhand" not in json.dumps([old.get("command"), old.get("args")])
    ):
        raise CounterhandError(f"{file} has another server named {quoted(name)}. Choose a name with --name.")
    kept_variables = old["env"] if isinstance(old.get("env"), dict) else {}
    new = old | entry | {"env": kept_variables | entry["env"]}
    if new == old:
        return Merged(is_changed=False)
    backup, mode = None, 0o600
    if before is not None:
        backup, mode = _free_backup_path(file), stat.S_IMODE(file.stat().st_mode)
        write_private(backup, before)
    write_private(file, commented_json.with_value(text, (host.section, name), new).encode(), mode)
    old_args = old.get("args") if isinstance(old.get("args"), list) and old["args"] != new["args"] else None
    return Merged(is_changed=True, backup=backup, replaced_command=" ".join(map(str, old_args or ())))


def _read(host: Host, file: Path, content: bytes) -> tuple[str, dict[str, Any]]:
    try:
        text = content.decode("utf-8-sig") if content.strip() else "{}\n"
        whole = commented_json.parse(text)
        if not isinstance(whole, dict) or not isinstance(servers := whole.get(host.section, {}), dict):
            raise ValueError(f'it is not an object whose "{host.section}" is an object')
    except (ValueError, RecursionError) as error:
        raise CounterhandError(f"{file} cannot be read as JSON, so it was left as it is: {error}.") from None
    return text, servers


def _free_backup_path(file: Path) -> Path:
    stem = f"{file.name}.{utc_now():%Y%m%d-%H%M%S}"
    paths = (file.with_name(f"{stem}{f'-{number}' if number else ''}.bak") for number in count())
    return next(path for path in paths if not path.exists())
