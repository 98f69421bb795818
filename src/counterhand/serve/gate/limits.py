"""Per-caller rate limits."""

import math
import time
from collections import OrderedDict, deque

from counterhand.serve.gate.errors import RateLimitedError
from counterhand.settings.shop import LimitsSettings

_TOTAL_FETCH_MULTIPLIER = 10


class RateLimits:
    def __init__(self, settings: LimitsSettings, shared_as: str = "") -> None:
        """Servers with the same `shared_as` share their counters, if limits.redis_url is set."""
        self._settings = settings
        self._local = _SlidingWindows()
        self._shared_as = shared_as
        self._shared = None
        if (url := settings.redis_url.get_secret_value()) and shared_as:
            from counterhand.serve.gate.redis_limits import (
                RedisWindows,  # Imported here because it slows startup.
            )

            self._shared = RedisWindows(url)

    async def admit(self, caller: str, *, is_write: bool) -> None:
        await self._count(caller, "calls", self._settings.calls_per_minute)
        if is_write:
            await self._count(caller, "writes", self._settings.writes_per_minute)

    async def admit_session(self, caller: str) -> None:
        """Limit new pre-2026 sessions. Each occupies a session slot until it has been idle for minutes."""
        await self._count(caller, "new sessions", math.ceil(self._settings.calls_per_minute / 5))

    async def admit_fetch(self, caller: str, per_minute: int) -> None:
        """Limit fetches of caller-supplied URLs, both per caller and for all callers together."""
        await self._count(caller, "document fetches", per_minute)
        await self._count("", "document fetches for all callers", _TOTAL_FETCH_MULTIPLIER * per_minute)

    async def _count(self, caller: str, what: str, per_minute: int) -> None:
        if per_minute and (wait := await self._wait(per_minute, self._shared_as, what, caller)):
            raise RateLimitedError(
                f"Rate limit reached: at most {per_minute} {what} a minute. Wait {wait} seconds, "
                "then try again.",
                wait,
            )

    async def _wait(self, per_minute: int, *key: str) -> int:
        wait = await self._shared.hit(per_minute, key) if self._shared else None
        return self._local.hit(per_minute, key) if wait is None else wait


class _SlidingWindows:
    """In-memory 60-second windows. The `limits` library's version scans every caller 100 times a second."""

    def __init__(self) -> None:
        self._times: OrderedDict[tuple[str, ...], deque[float]] = OrderedDict()

    def hit(self, limit: int, key: tuple[str, ...]) -> int:
        """0 if the call is admitted, else the seconds to wait."""
        now = time.monotonic()
        while self._times and next(iter(self._times.values()))[-1] <= now - 60:
            self._times.popitem(last=False)
        if (times := self._times.get(key)) is None:
            times = self._times[key] = deque(maxlen=limit)
        if len(times) == limit and times[0] > now - 60:
            return math.ceil(times[0] + 60 - now)
        times.append(now)
        self._times.move_to_end(key)
        return 0
