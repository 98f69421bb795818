"""The rules alone. No address here is resolved or connected to."""

import httpx2
import pytest

from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.auth.documents.url_checks import check_resolved, checked_url, is_public

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1"]
NOT_PUBLIC = [
    "0.0.0.0",
    "10.0.0.1",
    "100.64.0.1",
    "127.0.0.1",
    "127.255.0.1",
    "169.254.169.254",
    "168.63.129.16",
    "172.16.0.1",
    "192.0.0.8",
    "192.0.2.1",
    "192.88.99.1",
    "192.168.1.1",
    "198.18.0.1",
    "224.0.0.1",
    "240.0.0.1",
    "255.255.255.255",
    "::",
    "::1",
    "::127.0.0.1",
    "::ffff:10.0.0.1",
    "::ffff:93.184.216.34",
    "64:ff9b::a00:1",
    "2001::1",
    "2001:db8::1",
    "2002:a00:1::",
    "3fff::1",
    "fc00::1",
    "fd00:ec2::254",
    "fe80::1",
    "fec0::1",
    "ff0e::1",
]


def test_only_global_unicast_addresses_are_public():
    assert [address for address in (*NOT_PUBLIC, *PUBLIC) if is_public(address)] == PUBLIC


@pytest.mark.parametrize("allow_loopback", [False, True])
@pytest.mark.parametrize(
    "url",
    [
        *("agent.example/p", "//agent.example/p", "file:///p", "ftp://agent.example/p", "https:///p"),
        *("http://agent.example/p", "http://10.0.0.1/p", "https://10.0.0.1/p", "https://[fe80::1]/p"),
        *("https://me:pw@agent.example/", "https://agent.example:0/", "https://agent.example:70000/"),
        *(
            "https://a b.example/",
            "https://agent.example/\n",
            "https://[::1/",
            "https://\ud800/",
        ),
    ],
)
def test_a_url_is_refused_unresolved(url, allow_loopback):
    with pytest.raises(DocumentError) as raised:
        checked_url(url, allow_loopback=allow_loopback)
    assert raised.value.cause == "bad_url"


@pytest.mark.parametrize("url", ["http://127.0.0.1:81/p", "https://localhost/p", "https://[::1]/p"])
def test_loopback_needs_the_setting(url):
    assert str(checked_url(f"{url}#part", allow_loopback=True)) == url
    with pytest.raises(DocumentError):
        checked_url(url, allow_loopback=False)


@pytest.mark.parametrize(
    ("url", "addresses", "allow_loopback"),
    [
        ("https://agent.example/", [], True),
        ("https://agent.example/", [*PUBLIC, "10.0.0.1"], True),
        ("https://agent.example/", [*PUBLIC, "127.0.0.1"], True),
        ("https://2130706433/", ["127.0.0.1"], False),
        ("http://localhost/", PUBLIC, True),
    ],
)
def test_every_address_of_a_name_must_be_allowed(url, addresses, allow_loopback):
    check_resolved(httpx2.URL("https://agent.example/"), PUBLIC, allow_loopback=allow_loopback)
    with pytest.raises(DocumentError):
        check_resolved(httpx2.URL(url), addresses, allow_loopback=allow_loopback)
