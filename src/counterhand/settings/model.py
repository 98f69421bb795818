"""The settings of the model that `ask` and `eval` use."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, HttpUrl, ValidationError, field_validator

from counterhand.settings.fields import RedactedText, Section, TextList
from counterhand.settings.hosting import is_loopback


class ModelSettings(Section):
    provider: Annotated[Literal["ollama", "openai"], BeforeValidator(lambda value: str(value).lower())] = (
        Field("ollama", description="ollama, or openai for any endpoint with OpenAI's chat API.")
    )
    name: str = Field(
        "qwen3:4b-instruct", min_length=1, description="The model. --agent needs one that calls tools."
    )
    base_url: RedactedText = Field(
        "",
        description="The model server. If unset, Ollama's own address on this machine.",
        examples=["http://127.0.0.1:11434"],
    )
    own_hosts: TextList = Field(
        (), description="Machines of yours, besides this one, to which private orders may be sent."
    )
    allow_hosted_planning: bool = Field(
        False, description="true lets any model plan for private orders. It is sent only your questions."
    )
    api_key_variable: RedactedText = Field(
        "OPENAI_API_KEY",
        description="For openai: the variable with the key. If unset, only OpenAI itself gets this one.",
    )
    context_tokens: int = Field(
        16_384, ge=4096, le=1_048_576, description="Ollama's context. Results are cut in proportion to it."
    )
    temperature: float = Field(0, ge=0, le=2, description="Some hosted models accept only 1.")
    timeout_seconds: float = Field(600, gt=0, le=86_400, description="How long one reply may take.")
    max_steps: int = Field(8, ge=2, le=50, description="Replies that the model may use for one question.")

    @property
    def key_variable(self) -> str:
        """OPENAI_API_KEY is often set for other programs, so any other server gets it only if it is named."""
        is_named = "api_key_variable" in self.model_fields_set
        is_openai = re.match(r"https://(\w+\.)?api\.openai\.com(/|$)", self.base_url)
        return self.api_key_variable if is_named or is_openai else ""

    def named(self, name: str | None) -> "ModelSettings":
        """Return a copy that uses the model `name`, if one is given."""
        return self.model_copy(update={"name": (name or "").strip() or self.name})

    @field_validator("base_url")
    @classmethod
    def _is_an_address(cls, value: str) -> str:
        if not value:
            return value
        url = _web_address(value)
        if "://" not in value and not is_loopback(url.host or ""):
            raise ValueError("start it with https:// or http://")
        if url.username or url.password or url.query or url.fragment:
            raise ValueError("it may hold no password or query. A key goes in the environment")
        return str(url).rstrip("/")

    @field_validator("own_hosts")
    @classmethod
    def _are_hosts(cls, values: tuple[str, ...]) -> tuple[str, ...]:
        """Normalise the hosts like `base_url`, so that the two can be compared."""
        for value in values:
            url = _web_address(value)
            if "*" in value or url.path != "/" or url.username:
                raise ValueError("list each machine's name or address, with no wildcard or network")
        return tuple((_web_address(value).host or "").strip("[]") for value in values)

    @field_validator("api_key_variable")
    @classmethod
    def _is_a_name(cls, value: str) -> str:
        if not re.fullmatch(r"([A-Z_][A-Z0-9_]{0,63})?", value):
            raise ValueError("write a variable's name in capitals, not the key itself")
        return value


def _web_address(text: str) -> HttpUrl:
    is_bare_ipv6 = text.count(":") > 1 and not re.search(r"[\[/@]", text)
    try:
        return HttpUrl(f"http://[{text}]" if is_bare_ipv6 else text if "://" in text else f"http://{text}")
    except ValidationError:
        raise ValueError("write an address such as http://127.0.0.1:11434") from None
