"""An HTTP client for one source, with pacing, retries, and time and size limits."""

import hashlib
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import NamedTuple, Self

import httpx2
import tenacity

from counterhand import __version__
from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.ingest.fetch.cache import CachedPage, PageCache
from counterhand.settings.maintenance import SyncSettings

# Two requests a second is within both Shopify's REST limit and the Store API's 25 per 10 seconds.
_SECONDS_BETWEEN_REQUESTS = 0.5
_TRIES = 4
_LONGEST_WAIT_SECONDS = 120
_MAX_REDIRECTS = 5
# Shopify returns 430 when it suspects a bot of sending too many requests.
_RETRY_STATUSES = (408, 429, 430, 500, 502, 503, 504)
_ADVICE = {
    401: " A shop behind a password does not give out its products.",
    403: " A firewall may be keeping robots out.",
    404: " Check the address.",
}


class WebResponse(NamedTuple):
    body: bytes
    headers: httpx2.Headers
    status: int = 200


class RetryLaterError(CounterhandError):
    def __init__(self, host: str, until: float) -> None:
        minutes = max(1, round((until - time.time()) / 60))
        super().__init__(f"{host} limits requests, and asked to be left alone for {minutes:,} min more.")
        self.until = until


class TransientError(Exception):
    """An answer for which the request is made again: after `wait_seconds`, or else after a growing pause."""

    def __init__(self, reason: str, wait_seconds: float | None = None) -> None:
        super().__init__(reason)
        self.wait_seconds = wait_seconds


class WebClient:
    """Error messages name only the host, since the rest of a feed's URL often contains a secret."""

    def __init__(
        self,
        settings: SyncSettings,
        cache: PageCache | None = None,
        sleep: Callable[[float], None] = time.sleep,
        *,
        secret_headers: Callable[[httpx2.URL], Mapping[str, str]] = lambda _: {},
    ) -> None:
        """`secret_headers` is asked again for each redirect, so they never follow one to another host."""
        self._secret_headers = secret_headers
        self._settings, self._cache, self._sleep = settings, cache, sleep
        self._bytes_left = int(settings.max_megabytes * 1_000_000)
        self._deadline = time.monotonic() + 60 * settings.max_minutes
        self._pause = 0.0
        # How far the clock of the last API that answered is ahead of ours.
        self.clock_difference = timedelta()
        # A running hash of every body that `get` has returned.
        self.digest = hashlib.sha256()
        self._client = httpx2.Client(
            headers={"User-Agent": f"counterhand/{__version__}"}, timeout=settings.timeout_seconds
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(self, url: httpx2.URL, *, use_last_modified: bool = False) -> WebResponse:
        """Revalidate by ETag, and by Last-Modified only if `use_last_modified`.

        A product list's Last-Modified may stay the same when a product is deleted.
        """

        cached = self._cache.get(str(url)) if self._cache else None
        page = self._retried(url, lambda: self._get_once(url, cached), _SECONDS_BETWEEN_REQUESTS)
        self.digest.update(page.body)
        if self._cache and not (cached and page.body is cached.body):
            modified = page.headers.get("last-modified", "") if use_last_modified else ""
            etag, modified = (
                text if text.isascii() else "" for text in (page.headers.get("etag", ""), modified)
            )
            self._cache.put(str(url), CachedPage(etag, modified, page.body))
        return page

    def call(
        self,
        url: httpx2.URL,
        headers: Mapping[str, str],
        *,
        json: object = None,
        form: Mapping[str, str] | None = None,
        pause: float = _SECONDS_BETWEEN_REQUESTS,
        check: Callable[[WebResponse], object] = lambda _: None,
    ) -> WebResponse:
        """Ask an API with credentials, which follow no redirect. It caches nothing, and returns a 4xx.

        `check` may raise `TransientError`, for an API that tells of a passing fault in an ordinary answer.
        """

        def once() -> WebResponse:
            self._check_time(url)
            method = "POST" if json or form else "GET"
            with self._client.stream(method, url, headers=headers, json=json, data=form) as response:
                if moved := response.next_request:
                    raise CounterhandError(
                        f"{url.host} redirects to {moved.url.scheme}://{moved.url.host}, where the "
                        "credentials are not sent. If the shop is there, link that address."
                    )
                _check_if_transient(response)
                with suppress(KeyError, ValueError, TypeError):
                    self.clock_difference = parsedate_to_datetime(response.headers["date"]) - utc_now()
                body = self._read(url, response.iter_bytes())
            check(answer := WebResponse(body, response.headers, response.status_code))
            return answer

        return self._retried(url, once, pause)

    def pause(self, seconds: float) -> None:
        """Wait at least this long before the next request."""
        self._pause = max(self._pause, seconds)

    def _retried(self, url: httpx2.URL, once: Callable[[], WebResponse], pause: float) -> WebResponse:
        def wait(seconds: float) -> None:
            if seconds > _LONGEST_WAIT_SECONDS:
                raise RetryLaterError(url.host, time.time() + seconds)
            self._sleep(seconds)

        def attempt() -> WebResponse:
            try:
                return once()
            except httpx2.TimeoutException:
                raise TransientError(f"was silent for {self._settings.timeout_seconds:g} seconds") from None
            except (httpx2.HTTPError, httpx2.InvalidURL) as error:
                raise TransientError(f"could not be read ({error or type(error).__name__})") from None

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(TransientError),
            stop=tenacity.stop_after_attempt(_TRIES),
            wait=_seconds_before_retry,
            sleep=wait,
            reraise=True,
        )
        wait(self._pause)
        try:
            page = retrying(attempt)
        except TransientError as error:
            raise CounterhandError(f"{url.host} {error}, {_TRIES} times in a row.") from None
        self._pause = max(pause, _seconds_until_reset(page.headers))
        return page

    def _get_once(self, url: httpx2.URL, cached: CachedPage | None) -> WebResponse:
        conditions = (
            {"If-None-Match": cached.etag, "If-Modified-Since": cached.last_modified} if cached else {}
        )
        request = self._client.build_request("GET", url, headers={k: v for k, v in conditions.items() if v})
        for _ in range(_MAX_REDIRECTS + 1):
            self._check_time(url)
            secrets = self._secret_headers(request.url)
            request.headers.update(secrets)
            with closing(self._client.send(request, stream=True)) as response:
                if not response.next_request:
                    return WebResponse(self._body(url, response, cached), response.headers)
            if request.url.scheme == "https" != response.next_request.url.scheme:
                raise CounterhandError(f"{url.host} redirects from HTTPS to an address without it.")
            request = response.next_request
            for name in secrets:
                del request.headers[name]
        raise CounterhandError(f"{url.host} redirects more than {_MAX_REDIRECTS} times.")

    def _body(self, url: httpx2.URL, response: httpx2.Response, cached: CachedPage | None) -> bytes:
        _check_if_transient(response)
        status = response.status_code
        if status != 200 and not (status == 304 and cached):
            raise CounterhandError(f"{url.host} answered {status}.{_ADVICE.get(status, '')}")
        return self._read(url, [cached.body] if cached and status == 304 else response.iter_bytes())

    def _read(self, url: httpx2.URL, body: Iterable[bytes]) -> bytes:
        chunks, size = [], 0
        for chunk in body:
            chunks.append(chunk)
            size += len(chunk)
            self._check_time(url)
            if size > self._bytes_left:
                raise CounterhandError(
                    f"{url.host} sends more than sync.max_megabytes ({self._settings.max_megabytes:g})."
                )
        self._bytes_left -= size
        return chunks[0] if len(chunks) == 1 else b"".join(chunks)

    def _check_time(self, url: httpx2.URL) -> None:
        if time.monotonic() > self._deadline:
            raise CounterhandError(
                f"Reading {url.host} takes longer than sync.max_minutes ({self._settings.max_minutes:g})."
            )


def _check_if_transient(response: httpx2.Response) -> None:
    if response.status_code in _RETRY_STATUSES or "ratelimit-retry-after" in response.headers:
        raise TransientError(f"answered {response.status_code}", _retry_after(response.headers))


def _seconds_before_retry(state: tenacity.RetryCallState) -> float:
    """Use the delay that the server asked for, or else exponential backoff."""
    error = state.outcome.exception() if state.outcome else None
    asked = error.wait_seconds if isinstance(error, TransientError) else None
    return max(asked or 2.0**state.attempt_number, _SECONDS_BETWEEN_REQUESTS)


def _retry_after(headers: httpx2.Headers) -> float | None:
    """Parse Retry-After as seconds (Shopify writes `2.0`) or a date. WooCommerce uses its own header."""
    written = headers.get("retry-after") or headers.get("ratelimit-retry-after", "")
    with suppress(ValueError):
        return _capped_at_one_day(float(written))
    with suppress(ValueError, OverflowError):
        return _capped_at_one_day(parsedate_to_datetime(written).timestamp() - time.time())
    return None


def _seconds_until_reset(headers: httpx2.Headers) -> float:
    """Return the seconds until WooCommerce's rate limit resets, or 0 if requests remain."""
    with suppress(KeyError, ValueError):
        if headers["ratelimit-remaining"] == "0":
            return _capped_at_one_day(float(headers["ratelimit-reset"]) - time.time())
    return 0


def _capped_at_one_day(seconds: float) -> float:
    return min(seconds, 86_400) if seconds > 0 else 0
