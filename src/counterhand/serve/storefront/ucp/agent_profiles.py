"""Fetching and caching agents' UCP profiles, to negotiate the capabilities that both sides support."""

from pydantic import BaseModel, Field, ValidationError

from counterhand.serve.auth.documents.cache import DocumentCache
from counterhand.serve.auth.documents.errors import Cause, DocumentError
from counterhand.serve.gate.limits import RateLimits
from counterhand.serve.storefront.ucp.protocol import LOOKUP, SEARCH, VERSION, DiscoveryCode, DiscoveryError
from counterhand.settings.hosting import UcpSettings

_CODES: dict[Cause, DiscoveryCode] = {
    "bad_url": "invalid_profile_url",
    "unreachable": "profile_unreachable",
    "malformed": "profile_malformed",
    "unsupported": "version_unsupported",
}


class _Versioned(BaseModel):
    version: str = Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")


class _Declared(_Versioned):
    capabilities: dict[str, list[_Versioned]] = {}


class _Profile(BaseModel):
    ucp: _Declared


class AgentProfiles:
    def __init__(self, settings: UcpSettings, limits: RateLimits) -> None:
        self._profiles = DocumentCache(
            negotiate,
            limits,
            settings.fetches_per_minute,
            allow_loopback=settings.allow_loopback_profiles,
            failure_seconds=30,
        )

    async def shared_capabilities(self, profile: str, caller: str) -> frozenset[str]:
        try:
            return await self._profiles.get(profile, caller)
        except DocumentError as error:
            raise DiscoveryError(_CODES[error.cause], f"The profile cannot be used. {error}") from None


def negotiate(profile: bytes) -> frozenset[str]:
    """The capabilities that both sides have in the same version."""
    try:
        declared = _Profile.model_validate_json(profile).ucp
    except ValidationError:
        raise DocumentError(
            "malformed", "A profile is JSON with `ucp.version`, and a version for each capability."
        ) from None
    if declared.version != VERSION:
        raise DocumentError(
            "unsupported", f"This shop speaks version {VERSION}, and the profile {declared.version}."
        )
    return frozenset(
        name
        for name in (SEARCH, LOOKUP)
        if any(each.version == VERSION for each in declared.capabilities.get(name, ()))
    )
