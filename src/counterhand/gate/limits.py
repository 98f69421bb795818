"""How often one caller may call."""

import logging
import math
import time

from limits import RateLimitItemPerMinute
from limits.errors import ConfigurationError, StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import MovingWindowRateLimiter

from counterhand.core.errors import CounterhandError
from counterhand.core.shop_settings import Limits
from counterhand.gate.errors import RateLimitedError

# Calls wait for Redis on the event loop, so an outage must be noticed quickly and not tried at every call.
_REDIS_TIMEOUT_SECONDS = 0.25
_REDIS_REST_SECONDS = 10

logger = logging.getLogger(__name__)


class RateLimits:
    def __init__(self, settings: Limits, shared_as: str = "") -> None:
        """Servers with the same `shared_as` count together, if the settings name a Redis."""
        self._settings = settings
        self._own = MovingWindowRateLimiter(MemoryStorage())
        url = settings.redis_url.get_secret_value()
        self._shared = MovingWindowRateLimiter(_redis(url)) if url and shared_as else None
        self._shared_as = shared_as
        self._rests_until = 0.0

    def admit(self, caller: str, *, is_write: bool) -> None:
        self._count(caller, "calls", self._settings.calls_per_minute)
        if is_write:
            self._count(caller, "writes", self._settings.writes_per_minute)

    def admit_session(self, caller: str) -> None:
        """A pre-2026 session takes one of a process's places for half an hour."""
        self._count(caller, "new sessions", math.ceil(self._settings.calls_per_minute / 5))

    def _count(self, caller: str, what: str, per_minute: int) -> None:
        if per_minute and (
            wait := self._wait(RateLimitItemPerMinute(per_minute), self._shared_as, what, caller)
        ):
            raise RateLimitedError(
                f"Rate limit reached: at most {per_minute} {what} a minute. Wait {wait} seconds, "
                "then try again."
            )

    def _wait(self, limit: RateLimitItemPerMinute, *key: str) -> int:
        if self._shared and time.monotonic() >= self._rests_until:
            try:
                return _hit(self._shared, limit, key)
            except StorageError as error:
                self._rests_until = time.monotonic() + _REDIS_REST_SECONDS
                logger.error(
                    "Redis does not answer, so this process counts calls alone: %s", error.storage_error
                )
        return _hit(self._own, limit, key)


def _hit(limiter: MovingWindowRateLimiter, limit: RateLimitItemPerMinute, key: tuple[str, ...]) -> int:
    """0 if the call is admitted, else the seconds to wait."""
    if limiter.hit(limit, *key):
        return 0
    return max(1, math.ceil(limiter.get_window_stats(limit, *key).reset_time - time.time()))


def _redis(url: str) -> RedisStorage:
    timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _REDIS_TIMEOUT_SECONDS)
    try:
        return RedisStorage(url, None, "counterhand", True, **timeouts)
    except ConfigurationError:
        raise CounterhandError('limits.redis_url needs a driver. Run: pip install ".[redis]"') from None
    except ValueError:
        raise CounterhandError("limits.redis_url cannot be read. Write it as redis://HOST:PORT/0") from None
