import http.client
import re
import socket
from urllib.parse import urlsplit

import httpx2
import pytest

from counterhand.owner.console.routes import ROUTES
from tests.driving import run

EVERY_ROUTE = [re.sub(r"\{\w+\}", "x", route).split() for routes in ROUTES.values() for route in routes]


@pytest.fixture
def client(open_console):
    address = open_console()
    with httpx2.Client(base_url=address.partition("/?")[0]) as web:
        web.address = address
        yield web


def test_only_the_first_use_of_its_address_gets_in(client):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", client.address)
    for method, path in (
        *EVERY_ROUTE,
        ("GET", "/static/style.css"),
        ("GET", "/?token=é"),
        ("GET", "/nothing"),
    ):
        assert client.request(method, path).status_code == 401
    assert client.get(client.address, headers={"Host": "evil.example"}).status_code == 403
    first = client.get(client.address)
    assert (first.status_code, first.headers["location"]) == (303, "/")
    assert "HttpOnly" in first.headers["set-cookie"]
    assert httpx2.get(client.address).status_code == 401
    for path, status in (("/setup", 200), ("/nothing", 404), ("/static/../shop.py", 404)):
        page = client.get(path)
        assert page.status_code == status
        assert "default-src 'none'" in page.headers["content-security-policy"]
        assert "unsafe" not in page.headers["content-security-policy"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", client.base_url.port))
    assert "Cannot listen on port" in run("open", "--no-browser", "--port", client.base_url.port).stderr


def test_other_sites_stale_forms_and_large_bodies_are_refused(client, tmp_path):
    client.get(client.address)
    form = {
        "form_token": re.search(r'name="form_token" value="(.+?)"', client.get("/setup").text)[1],
        "name": "Mine",
    }
    elsewhere = [
        {"Host": "evil.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for method, path in EVERY_ROUTE:
        for headers in elsewhere:
            assert client.request(method, path, data=form, headers=headers).status_code == 403
        if method == "POST":
            assert client.post(path, data={"form_token": "guess", "name": "Theirs"}).status_code == 403
    assert not (tmp_path / "home").exists()
    assert client.post("/setup/details", data=form | {"name": "x" * 300_000}).status_code == 413
    assert client.post("/setup/upload", content=iter([b"x"])).status_code == 411
    connection = http.client.HTTPConnection(urlsplit(client.address).netloc)
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    connection.request("POST", "/setup/upload", headers={"Cookie": cookie, "Content-Length": "500000001"})
    with connection.getresponse() as refusal:
        assert refusal.status == 413
    connection.close()
    assert "time zone" in client.post("/setup/details", data=form | {"timezone": "Paris"}).text
    assert client.post("/setup/details", data=form).status_code == 303
    assert "Mine" in client.get("/setup").text
