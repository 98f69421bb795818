"""The servers that tokens are issued for (RFC 8707), and the scopes that each has."""

from collections.abc import Iterable

from counterhand.serve.auth.scopes import scope_names
from counterhand.serve.gate.callers import Scope
from counterhand.serve.http.site import MCP_PATH, UCP_PATH, Site
from counterhand.settings.loading import Settings


class Resources:
    def __init__(self, site: Site, settings: Settings, tool_scopes: Iterable[Scope]) -> None:
        self._names, self._storefront = scope_names(settings.auth), site.resource
        only_read = [site.public_url + UCP_PATH] * settings.ucp.enabled
        only_read += [url + MCP_PATH for url in [settings.http.services_url] if url]
        used = {Scope.READ, *tool_scopes}
        self._scopes = {url: [Scope.READ] for url in only_read}
        self._scopes[site.resource] = [scope for scope in Scope if scope in used]
        self.urls = list(self._scopes)
        self.scope_names = self.granted(site.resource, "")

    def named(self, written: str | None) -> str | None:
        """None for another's. Clients differ in letter case and closing slash, or give the bare host."""
        if not written:
            return self._storefront
        url = written.lower().removesuffix("/")
        return next((own for own in self.urls if own in (url, url + MCP_PATH)), None)

    def granted(self, resource: str, asked: str) -> list[str]:
        """Names that are not ours, such as `openid`, are ignored. Reading comes with any other scope."""
        offered = [name for scope in self._scopes[resource] if (name := self._names[scope])]
        wanted = set(asked.split()).intersection(self._names.values()) or set(offered)
        return [name for name in dict.fromkeys(offered) if name in wanted or name == self._names[Scope.READ]]

    def permissions(self, resource: str, names: list[str]) -> list[Scope]:
        """What a token with these scope names can do. A scope with a blank name is in every token."""
        return [scope for scope in self._scopes.get(resource, ()) if self._names[scope] in ("", *names)]
