"""HTTP to a model server. It follows no redirect, and reaches the owner's own machines through no proxy."""

import json
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, shorten
from counterhand.owner.ask.errors import (
    ContextOverflowError,
    NoAnswerError,
    NoModelError,
    TimedOutError,
    UnreadableCallError,
)
from counterhand.settings.hosting import is_loopback
from counterhand.settings.model import ModelSettings

Shape = TypeVar("Shape", bound=BaseModel)

_MOST_BYTES = 4_000_000
_CONNECT_SECONDS = 10
_BUSY = (429, 503)
_WAITS_WHEN_BUSY = (1, 3)
_OVERFLOW = re.compile(r"exceed.{0,40}context|context.(length|size|window)|prompt is too long", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support (tool|function)|tool.{0,30}(not supported|requires)", re.IGNORECASE)
_BAD_CALL = re.compile(
    r"pars(e|ing) (the )?tool.call|tool_use_failed|failed to parse input"
    # The parsers of Ollama's Qwen models.
    r"|^failed to parse JSON|^empty function name|^XML syntax error",
    re.IGNORECASE,
)


class Answer(NamedTuple):
    status: int
    body: bytes

    def read_as(self, shape: type[Shape]) -> Shape | None:
        try:
            return shape.model_validate_json(self.body) if self.status == 200 else None
        except ValidationError:
            return None


class Endpoint:
    def __init__(self, url: str, settings: ModelSettings, how_to_start: str, key: str = "") -> None:
        self.url = url
        # As read by the library that connects, so that no spelling is judged as one host and sent to another.
        self.host = httpx2.URL(url).raw_host.decode()
        self.is_own = is_loopback(self.host) or self.host in settings.own_hosts
        self._settings = settings
        self._how_to_start = how_to_start
        self._key = key
        self._tls = httpx2.create_ssl_context()

    def get(self, url: str) -> Answer:
        return self._send("GET", url, None)

    def post(self, url: str, body: Mapping[str, Any]) -> Answer:
        for seconds in _WAITS_WHEN_BUSY:
            if (answer := self._send("POST", url, body)).status not in _BUSY:
                return answer
            time.sleep(seconds)
        return self._send("POST", url, body)

    def failure(self, answer: Answer, advice: Mapping[int, str]) -> Exception:
        """Why an answer holds no reply. `advice` is what to do about each status, in one API's terms."""
        said = self._complaint(answer)
        if 300 <= answer.status < 400:
            return CounterhandError(
                f"{self.url} answered with a redirect, which is never followed. "
                "Set model.base_url to the model server's own address."
            )
        if _BAD_CALL.search(said):
            return UnreadableCallError()
        if _OVERFLOW.search(said) and "memory" not in said:
            return ContextOverflowError()
        if _NO_TOOLS.search(said):
            return CounterhandError(
                f"The model {self._settings.name} cannot call tools on this server. Set model.name to one "
                f"that can, such as qwen3:4b-instruct. The server said: {said}"
            )
        usual = (
            "Try again in a while."
            if answer.status in _BUSY
            else "The account has run out of credit. Add some with the model's provider."
            if answer.status == 402
            else "The model server's own log may say more."
            if answer.status >= 500
            else "Check model.provider and model.base_url."
        )
        what = "something that is no reply" if answer.status == 200 else answer.status
        return CounterhandError(
            f"{self.url} answered {what}{f' ({said})' if said else ''}. {advice.get(answer.status, usual)}"
        )

    def _complaint(self, answer: Answer) -> str:
        text = answer.body[:20_000].decode(errors="replace")
        try:
            error = json.loads(text)["error"]
            text = str(error["message"] if isinstance(error, dict) else error)
        except (ValueError, LookupError, TypeError, RecursionError):
            text = "" if text.lstrip().startswith("<") or answer.status == 200 else text
        return shorten(clean_line(text.replace(self._key, "…") if self._key else text), 200)

    def _send(self, method: str, url: str, body: Mapping[str, Any] | None) -> Answer:
        seconds = self._settings.timeout_seconds
        deadline, received = time.monotonic() + seconds, bytearray()
        try:
            with httpx2.stream(
                method,
                url,
                json=body,
                headers={"authorization": f"Bearer {self._key}"} if self._key else None,
                timeout=httpx2.Timeout(seconds, connect=_CONNECT_SECONDS),
                verify=self._tls,
                follow_redirects=False,
                trust_env=not self.is_own,
            ) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if time.monotonic() > deadline:
                        raise httpx2.ReadTimeout("")
                    if len(received) > _MOST_BYTES:
                        raise NoAnswerError(f"The model's reply is over {_MOST_BYTES:,} bytes. Ask again.")
                return Answer(response.status_code, bytes(received))
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise NoModelError(
                f"No model server answers at {self.url} ({error or 'timed out'}). {self._how_to_start}"
            ) from None
        except httpx2.TimeoutException:
            raise TimedOutError(
                f"The model did not reply within {seconds:g} seconds. Raise model.timeout_seconds, or use a "
                "smaller model."
            ) from None
        except httpx2.HTTPError as error:
            raise CounterhandError(
                f"The connection to {self.url} broke ({error or type(error).__name__}). Check that the model "
                "server runs and has memory enough, and ask again."
            ) from None
