import os
import subprocess
from contextlib import ExitStack

import pytest

from tests.driving import WARM_COMMAND
from tests.owner.console.driving import Console


@pytest.fixture
def open_console(tmp_path):
    """Runs the real command, and returns the address that it prints."""
    with ExitStack() as stack:
        # No round starts by the clock unless a test asks for that.
        own = {
            "HOME": str(tmp_path / "user"),
            "XDG_CONFIG_HOME": "",
            "COUNTERHAND_SYNC__CONSOLE_MINUTES": "0",
        }

        def opened(*flags, **variables):
            process = stack.enter_context(
                subprocess.Popen(
                    [*WARM_COMMAND, "open", "--no-browser", *map(str, flags)],
                    stdout=subprocess.PIPE,
                    stderr=stack.enter_context((tmp_path / "stderr.txt").open("a")),
                    text=True,
                    env=os.environ | own | variables,
                )
            )
            stack.callback(process.kill)
            opened.process = process
            return process.stdout.readline().strip()

        yield opened


@pytest.fixture
def console(open_console, page, tmp_path):
    """Opens the console in Chromium. Nothing on a page may break its policy, and nothing may be logged."""
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and problems.append(said.text))
    yield lambda *flags, **variables: Console(page, open_console(*flags, **variables))
    assert problems == []
    assert "Traceback" not in (tmp_path / "stderr.txt").read_text()
