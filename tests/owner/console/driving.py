"""The console in a real browser."""

import csv
from decimal import Decimal

from playwright.sync_api import expect

from tests.programs import installed


def dollars(amount):
    return "–" if amount is None else f"{'-' * amount.startswith('-')}${abs(Decimal(amount)):,}"


class Console:
    def __init__(self, page, address):
        self.page, self.url = page, address.partition("/?")[0]
        page.goto(address)

    @property
    def text(self):
        return " ".join(self.page.locator("main").inner_text().split())

    def go(self, path):
        return self.page.goto(self.url + path)

    def click(self, name, within=None):
        found = within or self.page
        with self.page.expect_navigation():
            found.get_by_role("link", name=name).or_(found.get_by_role("button", name=name)).first.click()

    def menu(self, screen):
        self.click(screen, self.page.get_by_role("navigation", name="Screens"))

    def form(self, name, /, **fields):
        """Fills in the form with that name, and returns it."""
        form = self.page.get_by_role("form", name=name)
        for field, value in fields.items():
            form.locator(f"[name={field}]").fill(str(value))
        return form

    def confirm(self, button):
        """Presses a button that first says what it will do."""
        self.page.get_by_label(button, exact=True).click()
        self.click("Yes, ", self.page.locator(".menu-button[open]"))
        return self.finish()

    def sort_by(self, column, within=None):
        with self.page.expect_navigation():
            (within or self.page).locator("thead").get_by_role("link", name=column, exact=True).click()

    def column(self, name, title=None):
        cells = (self.section(title) if title else self.page).locator(f'td[data-label="{name}"]')
        return cells.all_text_contents()

    def drop(self, *files):
        self.go("/setup")
        with self.page.expect_navigation():
            self.page.set_input_files("#files", files)

    def finish(self):
        expect(self.page.locator("#progress")).to_have_count(0, timeout=90_000)
        self.page.wait_for_load_state()
        return self.text

    def run_import(self, **fields):
        for name, value in ({"currency": "USD"} | fields).items():
            self.page.select_option(f"[name={name}]", value)
        self.click("Import", self.page.locator("form.steps"))
        return self.finish()

    def section(self, title):
        return self.page.locator("section", has=self.page.get_by_role("heading", name=title, exact=True))

    def rows(self, title=None):
        rows = (self.section(title) if title else self.page).locator("tbody tr")
        return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")

    def stat(self, name):
        named = self.page.locator(".stats > div", has=self.page.get_by_text(name, exact=True))
        return named.locator("strong").inner_text(), " ".join(named.locator("small").inner_text().split())

    def download(self, title):
        return self.download_by(self.page.get_by_role("link", name=f"Download CSV: {title}"))

    def download_by(self, button):
        with self.page.expect_download() as started:
            button.click()
        with started.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def check_looks(self):
        """axe-core finds nothing serious in light and wide, or in dark and narrow, and nothing overflows."""
        page = self.page
        page.evaluate(installed("tests/node_modules/axe-core/axe.min.js").read_text())
        for scheme, width in (("dark", 360), ("light", 1280)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 800})
            found = page.evaluate("axe.run({iframes: false, preload: false, resultTypes: ['violations']})")
            serious = [each for each in found["violations"] if each["impact"] in ("serious", "critical")]
            assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], page.url
            assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
