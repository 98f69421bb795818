"""What the tests need from outside. Where it is missing they skip, and in CI they fail."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
_INSTALL = "On Debian, run scripts/install_test_servers.sh."


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    # `make soak` sets this to see what the tests do on a machine that has none of these programs.
    is_hidden = os.environ.get("HIDE_PROGRAMS") == "true"
    return Path(found if found and not is_hidden else missing(f"{name} is not installed. {_INSTALL}"))


def installed(path):
    return ROOT / path if (ROOT / path).exists() else missing(f"There is no {path}. {_INSTALL}")


def node():
    installed("tests/node_modules")
    return program("node", ROOT / ".tools" / "node" / "bin")


def shared_folder(variable, name, one_of_its_files):
    folder = Path(os.environ.get(variable) or ROOT.parent / "shared" / name)
    if not (folder / one_of_its_files).exists():
        missing(f"{folder} has no {one_of_its_files}. Set {variable} to the folder that does.")
    return folder
