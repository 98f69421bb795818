"""Writing the hosting files into one folder, and nowhere else."""

import shlex
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from counterhand.core.errors import CounterhandError
from counterhand.core.text import comma_list
from counterhand.owner.deploy.hosting_plan import HostingPlan

STEPS_FILE = "README.md"
_TEMPLATES = Path(__file__).with_name("templates")


def write_hosting_files(plan: HostingPlan, out: Path, *, overwrite: bool) -> list[str]:
    """Return their names. A file that differs may be the owner's work, so replacing it needs `overwrite`."""
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["shell"] = lambda value: shlex.quote(str(value))
    templates.filters["systemd"] = _systemd_word
    texts = {
        name.removesuffix(".jinja"): templates.get_template(name).render(plan=plan, out=out).encode()
        for name in templates.list_templates(["jinja"])
    }
    differing = [
        name for name, text in texts.items() if (out / name).exists() and (out / name).read_bytes() != text
    ]
    if differing and not overwrite:
        raise CounterhandError(f"{out} has another {comma_list(differing)}. Pass --force to replace them.")
    out.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        # A link is replaced, and not followed out of the folder.
        (out / name).unlink(missing_ok=True)
        (out / name).write_bytes(text)
    return list(texts)


def _systemd_word(value: object) -> str:
    text = str(value).replace("%", "%%")
    return f'"{text}"' if " " in text else text
