"""Takes the pictures of docs/guide.md and the README from the real console. Run: make pictures"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

_IMAGES = Path(__file__).parents[1] / "docs" / "images"
_WIDTH = 1280


@contextmanager
def _console(browser: Browser, *flags: str) -> Iterator[Page]:
    with TemporaryDirectory() as home:
        command = [sys.executable, "-m", "counterhand", "open", "--no-browser", "--home", home, *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            try:
                address = process.stdout.readline().strip()
                page = browser.new_page(base_url=address.partition("/?")[0])
                page.goto(address)
                yield page
            finally:
                process.terminate()


def _take(page: Page, name: str, height: int, path: str = "") -> None:
    page.set_viewport_size({"width": _WIDTH, "height": height})
    if path:
        page.goto(path, wait_until="networkidle")
    page.screenshot(path=_IMAGES / f"{name}.png")


def main() -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"))
        with _console(browser) as page:
            _take(page, "welcome", 540)
        with _console(browser, "--demo") as page:
            _take(page, "home", 700, "/home")
            _take(page, "sales", 790, "/sales")
            _take(page, "storefront", 720, "/storefront?query=rain jacket")
            _take(page, "settings", 640, "/settings")
            page.goto("/ask")
            page.get_by_role("button", name="best sellers").click()
            page.wait_for_selector(".answer")
            _take(page, "ask", 540)


main()
