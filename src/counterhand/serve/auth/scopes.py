"""Mapping between the gate's scopes and the scope names that the owner's token issuer uses."""

from collections.abc import Mapping
from typing import Any

from counterhand.serve.gate.callers import Scope
from counterhand.settings.hosting import AuthSettings


def scope_names(settings: AuthSettings) -> dict[Scope, str]:
    """A blank name means that any valid token has that scope."""
    return {
        Scope.READ: settings.read_scope,
        Scope.ALERTS: settings.alerts_scope,
        Scope.ORDERS: settings.orders_scope,
    }


def granted_scopes(claims: Mapping[str, Any], settings: AuthSettings) -> frozenset[Scope]:
    """Read the standard `scope` claim, or `scp`, which some large providers use. Either may be a list."""
    given = claims.get("scope") or claims.get("scp")
    words = given.split() if isinstance(given, str) else given if isinstance(given, list) else []
    return frozenset(scope for scope, name in scope_names(settings).items() if not name or name in words)
