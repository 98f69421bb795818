"""Keeping what was read from fetched documents, and limiting how often a caller causes a fetch."""

import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import anyio
import httpx2

from counterhand.serve.auth.documents.errors import DocumentError
from counterhand.serve.auth.documents.fetch import fetch
from counterhand.serve.auth.documents.url_checks import checked_url
from counterhand.serve.gate.errors import RateLimitedError
from counterhand.serve.gate.limits import RateLimits

MAX_DOCUMENTS = 1000
_MIN_CACHE_SECONDS = 60
_MAX_CACHE_SECONDS = 3600

T = TypeVar("T")


@dataclass
class _Cached(Generic[T]):
    """Only the parsed result is cached, so a large document uses no more memory than a small one."""

    result: T | DocumentError = field(
        default_factory=lambda: DocumentError("unreachable", "The document did not arrive.")
    )
    until: float = 0
    # Until then, a failed fetch does not replace the result.
    kept_until: float = 0
    fetching: anyio.Lock = field(default_factory=anyio.Lock)


class DocumentCache(Generic[T]):
    def __init__(
        self,
        parse: Callable[[bytes], T],
        limits: RateLimits,
        per_minute: int,
        *,
        allow_loopback: bool,
        failure_seconds: float = 0,
        keep_good_seconds: float = 0,
    ) -> None:
        """`parse` raises `DocumentError`. One caller may cause `per_minute` fetches.

        A failure is kept for `failure_seconds`, unless a good document came within `keep_good_seconds`.
        """
        self._parse, self._limits = parse, limits
        self._per_minute, self._allow_loopback = per_minute, allow_loopback
        self._failure_seconds, self._keep_good_seconds = failure_seconds, keep_good_seconds
        self._cache: OrderedDict[str, _Cached[T]] = OrderedDict()
        self._tls = httpx2.create_ssl_context()

    async def get(self, address: str, caller: str) -> T:
        """Raises `DocumentError` or `RateLimitedError`."""
        url = checked_url(address, allow_loopback=self._allow_loopback)
        key = str(url)
        cached = self._cache.get(key)
        # Rate-limit before inserting, so that a caller over the limit cannot evict other entries.
        if cached is None:
            await self._limits.admit_fetch(caller, self._per_minute)
            cached = self._cache.setdefault(key, _Cached())
            if len(self._cache) > MAX_DOCUMENTS:
                self._cache.popitem(last=False)
        else:
            self._cache.move_to_end(key)
        async with cached.fetching:
            if time.monotonic() >= cached.until and await self._may_fetch(cached, caller):
                await self._fetch(url, cached)
        if isinstance(cached.result, DocumentError):
            raise DocumentError(cached.result.cause, str(cached.result))
        return cached.result

    async def _may_fetch(self, cached: _Cached[T], caller: str) -> bool:
        """Over the rate limit, an expired document that was valid stays in use."""
        try:
            if cached.until:
                await self._limits.admit_fetch(caller, self._per_minute)
        except RateLimitedError:
            if isinstance(cached.result, DocumentError):
                raise
            return False
        return True

    async def _fetch(self, url: httpx2.URL, cached: _Cached[T]) -> None:
        # Set before the fetch, so that the next fetch is rate-limited even if the caller disconnects.
        cached.until = time.monotonic()
        try:
            fetched = await fetch(url, self._tls, allow_loopback=self._allow_loopback)
            cached.result = self._parse(fetched.body)
            seconds: float = min(max(fetched.max_age, _MIN_CACHE_SECONDS), _MAX_CACHE_SECONDS)
            cached.kept_until = time.monotonic() + self._keep_good_seconds
        except DocumentError as error:
            seconds = _MIN_CACHE_SECONDS
            if time.monotonic() >= cached.kept_until:
                # Cache a copy of the error, because the original's traceback references the response body.
                cached.result, seconds = DocumentError(error.cause, str(error)), self._failure_seconds
        cached.until = time.monotonic() + seconds
