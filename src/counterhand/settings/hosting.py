"""The settings for serving over HTTP, signing shoppers in and sending alerts."""

import base64
import ipaddress
import re
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
    field_validator,
)

from counterhand.settings.fields import MailAddress, Section, TextList


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def secure_url(text: str) -> HttpUrl:
    try:
        url = HttpUrl(text)
    except ValidationError:
        raise ValueError("write a whole address, starting with https://") from None
    if url.scheme != "https" and not is_loopback(url.host or ""):
        raise ValueError("it must start with https://, unless it is on this machine")
    return url


def web_origin(text: str) -> str:
    if not text:
        return text
    url = secure_url(text)
    if (url.path or "").rstrip("/") not in ("", "/mcp") or url.query or url.fragment or url.username:
        raise ValueError("write a host with no path, such as https://assistant.shop.example")
    return str(url).removesuffix(url.path or "")


WebOrigin = Annotated[str, AfterValidator(web_origin)]


class HttpSettings(Section):
    public_url: WebOrigin = Field(
        "",
        description="Where assistants and shoppers reach the server. On loopback, the address it listens on.",
        examples=["https://assistant.shop.example"],
    )
    services_url: WebOrigin = Field(
        "",
        description="The same for the services server, if you run both.",
        examples=["https://services.shop.example"],
    )
    public_browsing: bool = Field(False, description="true opens the read tools to callers with no token.")
    allowed_origins: TextList = Field(
        (), description="Web pages, besides public_url, that may call from a browser."
    )
    trusted_proxies: TextList = Field(
        (), description="Addresses or networks of the proxies that end TLS for you."
    )
    tls_certificate: str = Field(
        "", description="A PEM file with the certificate chain, to serve TLS directly."
    )
    tls_key: str = Field("", description="A PEM file with its private key.")
    keep_sessions: bool = Field(
        True, description="false lets pre-2026 clients reach any replica, but confirm alerts only by email."
    )

    @field_validator("allowed_origins")
    @classmethod
    def _are_origins(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(web_origin, values))

    @field_validator("trusted_proxies")
    @classmethod
    def _are_networks(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(str(ipaddress.ip_network(value, strict=False)) for value in values)


class AuthSettings(Section):
    builtin: bool = Field(
        False, description="true signs shoppers in by a code that is emailed to them. It needs [mail]."
    )
    issuer: str = Field(
        "",
        description="In place of builtin: your OpenID provider, exactly as its tokens name it.",
        examples=["https://login.shop.example"],
    )
    audience: str = Field(
        "", description="What a token must be issued for. If unset, the server's own /mcp URL."
    )
    read_scope: str = Field("shop:read", description="The scope for reading. Blank asks for none.")
    alerts_scope: str = Field("shop:alerts", description="The scope for alerts. Blank asks for none.")
    orders_scope: str = Field(
        "shop:orders", description="The scope for a shopper's own orders. Blank asks for none."
    )
    email_claim: str = Field("email", description="The access token's claim with the shopper's address.")
    email_verified_claim: str = Field(
        "email_verified",
        description="The claim that must be true. Blank if the issuer verifies every address.",
    )
    signed_in_days: int = Field(
        90, ge=1, le=3650, description="With builtin: an assistant that stays away this long is signed out."
    )
    codes_per_address: int = Field(
        6,
        ge=1,
        description="Unused codes that one address may get in an hour, and three times that in a day. One "
        "caller gets half.",
    )
    codes_per_caller: int = Field(
        30, ge=1, description="Codes that one network address may ask for in an hour."
    )
    codes_per_hour: int = Field(300, ge=1, description="Codes that the shop sends in an hour, in all.")
    registrations_per_caller: int = Field(
        100, ge=1, description="Assistants that one network address may register in an hour."
    )
    client_documents: bool = Field(
        True, description="false has every assistant register, for a server that cannot fetch their metadata."
    )
    document_to_verify: str = Field(
        "https://claude.ai/oauth/mcp-oauth-client-metadata",
        description="The assistant's metadata that verify --url has the server fetch. Blank skips that.",
    )
    allow_loopback_clients: bool = Field(
        False, description="For development: true fetches clients' metadata from this machine, over HTTP too."
    )

    @property
    def has_sign_in(self) -> bool:
        return self.builtin or bool(self.issuer)

    @field_validator("read_scope", "alerts_scope", "orders_scope")
    @classmethod
    def _is_one_scope(cls, value: str) -> str:
        if not re.fullmatch(r"[!#-\[\]-~]*", value):
            raise ValueError("write one scope, with no spaces or quotes")
        return value

    @field_validator("issuer")
    @classmethod
    def _is_secure(cls, value: str) -> str:
        # Not normalised: clients compare it exactly, including a trailing slash.
        return value if not value or secure_url(value) else ""


class ShoppersSettings(Section):
    order_status: bool = Field(
        False, description="true lets a signed-in shopper see their own orders. Applied at import."
    )
    order_days: int = Field(
        180, ge=1, le=3650, description="How far back those orders go, counted from the shop's newest."
    )


class AlertsSettings(Section):
    max_open: int = Field(10, ge=1, le=100, description="Open alerts that one shopper may have.")
    confirmations_per_day: int = Field(
        5, ge=0, description="Confirmation mails that one shopper may be sent."
    )
    confirm_within_hours: int = Field(24, ge=1, le=720, description="How long a confirmation link works.")
    keep_closed_days: int = Field(30, ge=1, le=3650, description="After this, a closed alert is erased.")
    sends_per_minute: int = Field(60, ge=0, description="How fast alerts are sent. 0 turns the limit off.")
    database_url: SecretStr = Field(
        SecretStr(""),
        description="PostgreSQL, for replicas. If unset, a SQLite file in the home.",
        examples=["postgresql://counterhand@localhost/counterhand"],
    )
    secret_key: SecretStr = Field(
        SecretStr(""),
        description="Signs links and consent: 32 or more random characters. If unset, a file in the home.",
        examples=[""],
    )

    @field_validator("secret_key")
    @classmethod
    def _is_long_enough(cls, value: SecretStr) -> SecretStr:
        if 0 < len(value) < 32:
            raise ValueError("it needs at least 32 characters")
        return value


class MailSettings(Section):
    host: str = Field("", description="Your SMTP server.", examples=["smtp.shop.example"])
    port: int = Field(0, ge=0, le=65535, description="If 0: 587 for starttls, 465 for tls and 25 for none.")
    security: Annotated[
        Literal["starttls", "tls", "none"], BeforeValidator(lambda value: str(value).lower())
    ] = Field("starttls", description="starttls or tls. none is only for a server on this machine.")
    username: str = Field("", description="To sign in to it, if it asks.")
    password: SecretStr = Field(
        SecretStr(""),
        description="Its password. Only you should be able to read a file that has it.",
        examples=[""],
    )
    sender: MailAddress = Field(
        "", description="The address that mail comes from.", examples=["alerts@shop.example"]
    )


class WebhookSettings(Section):
    url: SecretStr = Field(
        SecretStr(""),
        description="In place of mail.host: where to POST each message for sending.",
        examples=[""],
    )
    secret: SecretStr = Field(
        SecretStr(""),
        description="Signs each POST: whsec_ and 24 or more random bytes in base64.",
        examples=[""],
    )

    @property
    def key(self) -> bytes:
        return _key(self.secret)

    @field_validator("url")
    @classmethod
    def _is_secure(cls, value: SecretStr) -> SecretStr:
        if value:
            secure_url(value.get_secret_value())
        return value

    @field_validator("secret")
    @classmethod
    def _is_a_key(cls, value: SecretStr) -> SecretStr:
        if value and len(_key(value)) < 24:
            raise ValueError("write whsec_ and 24 or more random bytes in base64")
        return value


def _key(secret: SecretStr) -> bytes:
    return base64.b64decode(secret.get_secret_value().removeprefix("whsec_") + "==")


class UcpSettings(Section):
    enabled: bool = Field(False, description="true also serves the catalog to shopping agents, at /ucp/mcp.")
    allow_loopback_profiles: bool = Field(
        False, description="For development: true fetches agents' profiles from this machine, over HTTP too."
    )
    fetches_per_minute: int = Field(
        30, ge=1, description="How many agents' profiles one caller can have the server fetch."
    )
