"""The caller's identity, which comes from the transport and never from the model."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from counterhand.core.errors import CounterhandError
from counterhand.serve.gate.errors import SignInError
from counterhand.serve.gate.limits import RateLimits
from counterhand.settings.fields import is_mail_address
from counterhand.settings.loading import Settings

LOCAL_ISSUER = "local"


class Scope(StrEnum):
    """The permission that a tool requires. Any scope but READ needs a signed-in shopper who granted it."""

    READ = "read"
    ALERTS = "alerts"
    ORDERS = "orders"


@dataclass(frozen=True)
class Caller:
    # The name in the audit log: never a subject, IP address or email. Blank on stdio, which uses
    # audit.caller.
    name: str = ""
    # The key under which rate limits count this caller.
    key: str = "local"
    # Blank unless the caller is a signed-in shopper.
    issuer: str = ""
    subject: str = ""
    verified_email: str = ""
    scopes: frozenset[Scope] = frozenset()
    # How to sign in or get a missing scope, as a WWW-Authenticate value.
    challenge: str = ""


def scope_refusal(scope: Scope, caller: Caller) -> SignInError | None:
    if scope is Scope.READ or scope in caller.scopes:
        return None
    how = (
        f"Ask the user to sign in to this shop and allow {scope}."
        if caller.challenge
        else "The owner has to set up sign-in or, on stdio, set STOREFRONT_SHOPPER_ID."
    )
    message = f"{scope.capitalize()} need a signed-in shopper. No argument can name one. {how}"
    return SignInError(message, caller.challenge)


@dataclass(frozen=True)
class TransportConfig:
    """The parts of a server that depend on its transport, stdio or HTTP."""

    limits: RateLimits
    # Returns the caller, given the HTTP request or None.
    identify: Callable[[Any], Caller] = lambda _: Caller()
    # The key that protects request state. Replicas share it, so one can finish a call that another began.
    state_key: bytes = b""
    public_url: str = ""
    # Whether audit records go to stderr as well as to the log.
    prints_audit: bool = True


def local_access(settings: Settings) -> TransportConfig:
    """On stdio the only caller is whoever started the process, identified by environment variables."""
    subject, email = (os.environ.get(f"STOREFRONT_SHOPPER_{name}", "").strip() for name in ("ID", "EMAIL"))
    if email and not is_mail_address(email):
        raise CounterhandError("STOREFRONT_SHOPPER_EMAIL is not an email address.")
    caller = (
        Caller(issuer=LOCAL_ISSUER, subject=subject, verified_email=email, scopes=frozenset(Scope))
        if subject
        else Caller()
    )
    return TransportConfig(RateLimits(settings.limits), lambda _: caller, public_url=settings.http.public_url)
