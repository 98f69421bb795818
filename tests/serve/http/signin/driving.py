"""An assistant and a shopper's browser, by hand, so that a test can do what neither would."""

import base64
import hashlib
import re
import secrets
from urllib.parse import parse_qsl, urlsplit

import httpx2
from selectolax.lexbor import LexborHTMLParser

from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.settings.loading import Settings

REDIRECT = "https://claude.example/callback"
SHEET = {"order_id": "No", "created_at": "Day", "name": "Item", "unit_price": "Price", "customer": "Email"}
ORDERS = """No,Day,Item,Price,Email
1,2026-06-01,Jacket,95,Ann@Example.com
2,2026-06-02,Cap 1,9,bob@example.com
3,2026-06-03,Cap 2,9,ann@example.com
"""


def code_in(mail):
    (code,) = re.findall(r"\b\d{6,}\b", mail.get_body(["plain"]).get_content())
    return code


def text_of(page):
    return " ".join(LexborHTMLParser(page.text).body.text().split())


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class Browser:
    """It keeps cookies, follows the shop's own redirects, and submits a page's form."""

    def __init__(self, hosting, server):
        self.server, self.cookies = server, httpx2.Cookies()
        self._web, self._mail = hosting.web, hosting.shop.mail

    def send(self, method, path, **options):
        request = httpx2.Request(method, self.server.url + path, cookies=self.cookies, **options)
        self.page = self._web.send(request)
        self.cookies.extract_cookies(self.page)
        self._web.cookies.clear()
        if self.page.headers.get("location", "").startswith("/"):
            return self.send("GET", self.page.headers["location"])
        if field := LexborHTMLParser(self.page.text).css_first("input[name=visit]"):
            self.visit = field.attributes["value"]
        return self.page

    def submit(self, headers=None, **fields):
        return self.send("POST", "/signin", data={"visit": self.visit, **fields}, headers=headers)

    def ask_code(self, email="ann@example.com"):
        assert self.submit(email=email).status_code == 200, text_of(self.page)
        return code_in(self._mail.received[-1])

    def prove(self, email="ann@example.com"):
        assert self.submit(code=self.ask_code(email)).status_code == 200, text_of(self.page)


class Assistant:
    def __init__(self, hosting, server, client_id=None, **metadata):
        self.hosting, self.server, self.secret = hosting, server, {}
        self.client_id = client_id
        if not client_id:
            registered = self.register(**metadata).raise_for_status().json()
            self.client_id = registered["client_id"]
            self.secret = {name: value for name, value in registered.items() if name == "client_secret"}

    def register(self, **metadata):
        usual = {"client_name": "Claude", "redirect_uris": [REDIRECT], "token_endpoint_auth_method": "none"}
        return self.hosting.web.post(f"{self.server.url}/register", json=usual | metadata)

    def open(self, **changes):
        """Return a new browser, at the first page."""
        self.verifier = secrets.token_urlsafe(40)
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self.verifier.encode()).digest()).rstrip(b"=")
        asked = {
            "client_id": self.client_id,
            "response_type": "code",
            "redirect_uri": REDIRECT,
            "state": "a&b",
        }
        asked |= {"code_challenge": challenge.decode(), "code_challenge_method": "S256"}
        asked |= {"resource": self.server.audience} | changes
        browser = Browser(self.hosting, self.server)
        browser.send("GET", "/authorize", params={name: v for name, v in asked.items() if v is not None})
        return browser

    def code(self, email="ann@example.com", **changes):
        (browser := self.open(**changes)).prove(email)
        self.response = query_of(browser.submit(decision="allow").headers["location"])
        return self.response["code"]

    def post(self, path, **fields):
        given = {"client_id": self.client_id, **self.secret, **fields}
        return self.hosting.web.post(self.server.url + path, data=given).json()

    def exchange(self, code, **changes):
        usual = {"redirect_uri": REDIRECT, "code_verifier": self.verifier}
        return self.post("/token", grant_type="authorization_code", code=code, **usual | changes)

    def refresh(self, tokens, **changes):
        return self.post(
            "/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **changes
        )

    def sign_in(self, email="ann@example.com", **changes):
        return self.exchange(self.code(email, **changes))

    def status(self, tokens, tool="search_products"):
        return self.server.post(tokens["access_token"], tool).status_code


def publish_orders(hosting):
    hosting.settings["shoppers"] = {"order_status": True}
    (sheet := hosting.shop.home.parent / "orders.csv").write_text(ORDERS)
    import_orders(
        hosting.shop.home, Source(sheet, columns=SHEET, currency="USD"), Settings(**hosting.settings)
    )
