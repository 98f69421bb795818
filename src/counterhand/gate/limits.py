"""How often one caller may call."""

import logging
import math
import time
from collections import OrderedDict, deque
from typing import Any, cast

import anyio.to_thread
from limits import RateLimitItemPerMinute
from limits.errors import ConfigurationError, StorageError
from limits.storage import RedisStorage
from limits.strategies import MovingWindowRateLimiter

from counterhand.core.errors import CounterhandError
from counterhand.core.shop_settings import Limits
from counterhand.gate.errors import RateLimitedError

# Every call waits for Redis, so an outage must be noticed quickly and not tried at each.
_REDIS_TIMEOUT_SECONDS = 0.5
_REDIS_REST_SECONDS = 10
_CALLERS_FETCHING = 10

logger = logging.getLogger(__name__)


class RateLimits:
    def __init__(self, settings: Limits, shared_as: str = "") -> None:
        """Servers with the same `shared_as` count together, if the settings name a Redis."""
        self._settings = settings
        self._own = _Windows()
        url = settings.redis_url.get_secret_value()
        self._shared = MovingWindowRateLimiter(_redis(url)) if url and shared_as else None
        self._shared_as = shared_as
        self._rests_until = 0.0

    async def admit(self, caller: str, *, is_write: bool) -> None:
        await self._count(caller, "calls", self._settings.calls_per_minute)
        if is_write:
            await self._count(caller, "writes", self._settings.writes_per_minute)

    async def admit_session(self, caller: str) -> None:
        """A pre-2026 session takes one of a process's places until it has been idle for minutes."""
        await self._count(caller, "new sessions", math.ceil(self._settings.calls_per_minute / 5))

    async def admit_fetch(self, caller: str, per_minute: int) -> None:
        """A fetch from an address that the caller chose. Many callers together are limited too."""
        await self._count(caller, "profile fetches", per_minute)
        await self._count("", "profile fetches for all callers", _CALLERS_FETCHING * per_minute)

    async def _count(self, caller: str, what: str, per_minute: int) -> None:
        if per_minute and (wait := await self._wait(per_minute, self._shared_as, what, caller)):
            raise RateLimitedError(
                f"Rate limit reached: at most {per_minute} {what} a minute. Wait {wait} seconds, "
                "then try again.",
                wait,
            )

    async def _wait(self, per_minute: int, *key: str) -> int:
        if self._shared and time.monotonic() >= self._rests_until:
            limit = RateLimitItemPerMinute(per_minute)
            try:
                return await anyio.to_thread.run_sync(_hit, self._shared, limit, key)
            except StorageError as error:
                self._rests_until = time.monotonic() + _REDIS_REST_SECONDS
                logger.error(
                    "Redis does not answer, so this process counts calls alone: %s", error.storage_error
                )
        return self._own.hit(per_minute, key)


class _Windows:
    """Each caller's last minute. The `limits` library's own looks through every caller 100 times a second."""

    def __init__(self) -> None:
        self._times: OrderedDict[tuple[str, ...], deque[float]] = OrderedDict()

    def hit(self, most: int, key: tuple[str, ...]) -> int:
        """0 if the call is admitted, else the seconds to wait."""
        now = time.monotonic()
        while self._times and next(iter(self._times.values()))[-1] <= now - 60:
            self._times.popitem(last=False)
        times = self._times.setdefault(key, deque(maxlen=most))
        if len(times) == most and times[0] > now - 60:
            return math.ceil(times[0] + 60 - now)
        times.append(now)
        self._times.move_to_end(key)
        return 0


def _hit(limiter: MovingWindowRateLimiter, limit: RateLimitItemPerMinute, key: tuple[str, ...]) -> int:
    """0 if the call is admitted, else the seconds to wait."""
    if limiter.hit(limit, *key):
        return 0
    return max(1, math.ceil(limiter.get_window_stats(limit, *key).reset_time - time.time()))


def _redis(url: str) -> RedisStorage:
    timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _REDIS_TIMEOUT_SECONDS)
    try:
        storage = RedisStorage(url, None, "counterhand", True, **timeouts)
        # Connects to nothing, but fails now on an option that would fail every call.
        pool = cast(Any, storage.get_connection()).connection_pool
        pool.connection_class(**pool.connection_kwargs)
    except ConfigurationError:
        raise CounterhandError('limits.redis_url needs a driver. Run: pip install ".[redis]"') from None
    except (TypeError, ValueError):
        raise CounterhandError(
            "limits.redis_url cannot be read. Write it as redis://HOST:PORT/0, or rediss://… for TLS."
        ) from None
    return storage
