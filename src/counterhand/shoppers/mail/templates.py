"""Rendering messages and pages from the owner's templates or the built-in ones."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path

from jinja2 import (
    FileSystemLoader,
    StrictUndefined,
    TemplateSyntaxError,
    pass_eval_context,
    select_autoescape,
)
from jinja2.nodes import EvalContext
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from counterhand.core.errors import CounterhandError
from counterhand.core.text import clean_line, shorten
from counterhand.settings.loading import Settings
from counterhand.shoppers.identity import address_hash
from counterhand.shoppers.links import Links
from counterhand.shoppers.mail.message import MailMessage
from counterhand.shoppers.wording import ShopperWording

BUILTIN_TEMPLATES = Path(__file__).parents[1] / "templates"

_UNSUBSCRIBE_LINK_LIFETIME = timedelta(days=730)


class MessageTemplates:
    def __init__(self, home: Path, settings: Settings) -> None:
        self.links = Links(home, settings.alerts)
        self._settings = settings
        self._templates = SandboxedEnvironment(
            loader=FileSystemLoader([home / "templates", BUILTIN_TEMPLATES], "utf-8-sig"),
            autoescape=select_autoescape(["html"]),
            undefined=StrictUndefined,
            trim_blocks=True,
            keep_trailing_newline=True,
        )
        self.wording = wording = ShopperWording(settings.shop)
        self._templates.globals.update(
            language=wording.language, say=self._say, time=wording.time, written_price=wording.price
        )

    @pass_eval_context
    def _say(self, context: EvalContext, *path: str | int, **values: object) -> str:
        """In HTML, a phrase's own markup stands, and its values are escaped."""
        phrase = self.wording.phrase(*path)
        return (Markup(phrase) if context.autoescape else phrase).format(**self.wording.values(values))

    def render(self, name: str, facts: Mapping[str, object]) -> str:
        try:
            return self._templates.get_template(name).render(
                shop=clean_line(self._settings.shop.name), **facts
            )
        except TemplateSyntaxError as error:
            raise CounterhandError(
                f"The template {error.filename}, line {error.lineno}: {error.message}"
            ) from None
        except Exception as error:  # A template is the owner's code, and can fail in any way.
            raise CounterhandError(
                f"The template {name}, or the layout around it, cannot be used: {error}."
            ) from None

    def message(
        self,
        message_id: str,
        kind: str,
        to: str,
        given: Mapping[str, object],
        now: datetime,
        *,
        link_base: str = "",
        event_type: str = "",
    ) -> MailMessage:
        """Render KIND.subject.txt, KIND.txt and KIND.html. A `link_base` adds an unsubscribe link."""
        until = now + _UNSUBSCRIBE_LINK_LIFETIME
        unsubscribe = (
            self.links.make(link_base, "unsubscribe", address_hash(to), until) if link_base else None
        )
        facts = {**given, "unsubscribe_url": unsubscribe}
        subject, text, html = (
            self.render(f"{kind}.{part}", facts) for part in ("subject.txt", "txt", "html")
        )
        return MailMessage(
            message_id,
            event_type or kind,
            to,
            shorten(clean_line(subject), 200),
            text,
            html,
            unsubscribe,
            facts,
        )
