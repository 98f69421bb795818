"""Asking a model for a plan, and once more if the plan is bad."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from typing import Any

from pydantic import ValidationError

from counterhand.core.text import clean_document, clean_line
from counterhand.locales import FALLBACK
from counterhand.owner.ask.errors import NoAnswerError, NoSchemaError
from counterhand.owner.ask.models.chat import ChatMessage, ChatModel, Reply
from counterhand.owner.ask.planning.cues import Cues, find_cues
from counterhand.owner.ask.planning.dates import DateReader, FoundDays
from counterhand.owner.ask.planning.examples import Example
from counterhand.owner.ask.planning.options import Options, open_options, options_for
from counterhand.owner.ask.planning.plan import REFUSALS, Plan, plan_schema
from counterhand.owner.ask.planning.prompt import messages_for
from counterhand.owner.ask.planning.request import BadPlanError, Request, request_for
from counterhand.owner.ask.planning.spelling import likely_languages
from counterhand.owner.ask.trace import Step, Trace
from counterhand.settings.shop import ShopSettings

_TRIES = 2
_MOST_EARLIER = 6
# Cues are looked for only in a question this short, since some of their patterns are slow on long text.
_MOST_CUED_CHARACTERS = 500


class Planner:
    """It holds the conversation's questions and plans, and has no way to any result.

    `before_sending` raises if the model may not be asked, and tells whether it must run locally.
    """

    def __init__(
        self,
        model: ChatModel,
        before_sending: Callable[[], bool],
        today: Callable[[], date],
        shop: ShopSettings,
    ) -> None:
        self._model, self._before_sending = model, before_sending
        self._today, self._shop = today, shop
        self._earlier: list[Example] = []
        self._last: Request | None = None
        self._has_planned = False

    def request(self, question: str, trace: Trace) -> Request:
        """The model's replies become the trace's steps."""
        question, today = clean_line(question), self._today()
        languages = likely_languages(question) if len(question) <= _MOST_CUED_CHARACTERS else []
        try:
            cues, options = self._options(question, languages)
        except (ValueError, OverflowError):
            return Request.refusal("no_such_day", languages[0], today)
        messages = messages_for(question, today, self._earlier, options.choices)
        schema = plan_schema(options.choices, options.optional)
        for _ in range(_TRIES):
            trace.steps.append(step := Step())
            reply = self._reply(messages, schema, step)
            try:
                chosen = self._parsed(step.text, has_calls=bool(reply.calls))
                plan = _checked(chosen, options)
                request = request_for(plan, cues, self._dates(plan, cues), today, self._last)
            except BadPlanError as error:
                step.recoveries.append("bad_plan")
                messages += [
                    ChatMessage("assistant", step.text or "…"),
                    ChatMessage("user", f"{error} Plan again."),
                ]
            else:
                self._remember(Example(question, chosen), request)
                return request
        return Request.refusal("unclear", cues.language, today)

    def _options(self, question: str, languages: list[str]) -> tuple[Cues, Options]:
        if not languages:
            return Cues(FALLBACK), open_options(question, has_earlier=bool(self._last))
        found = [find_cues(question, language, self._date_reader(language)) for language in languages]
        # "Status 1042" is as German as it is English.
        usual = self._last.plan.language if self._last else self._shop.language
        cues = min(found, key=lambda each: (len(" ".join(each.phrases)), each.language != usual))
        if self._model.settings.free_plans:
            return cues, open_options(question, has_earlier=bool(self._last))
        options = options_for(question, cues, has_earlier=bool(self._last))
        tied = [each.language for each in found if each.phrases == cues.phrases]
        options.choices["language"] = [usual] if usual in tied else tied
        return cues, options

    def _date_reader(self, language: str) -> DateReader:
        return DateReader(
            language,
            self._today(),
            is_month_first=language == "en" and self._shop.country in ("US", ""),
            earlier=self._last.days if self._last else None,
            first_weekday=self._shop.first_weekday,
        )

    def _dates(self, plan: Plan, cues: Cues) -> FoundDays:
        """The question's own words decide. The model's reading of them serves where code found none."""
        if cues.dates.ranges or not plan.when or plan.when == "all time":
            return cues.dates
        try:
            if (found := self._date_reader("en").read(plan.when)).ranges:
                return found
        except (ValueError, OverflowError):
            pass
        raise BadPlanError("`when` must be like: last week, May, 1 to 15 May, last 10 days, or all time.")

    def _reply(self, messages: list[ChatMessage], schema: dict[str, Any], step: Step) -> Reply:
        started = time.monotonic()
        reply = self._model.reply_as(messages, schema, is_private=self._before_sending())
        step.text, step.reasoning = clean_document(reply.text), reply.reasoning
        step.input_tokens, step.output_tokens = reply.input_tokens, reply.output_tokens
        step.seconds = round(time.monotonic() - started, 2)
        if reply.is_cut and "{" in reply.text:
            raise NoAnswerError("The model ran out of room before its plan ended. Ask it in other words.")
        return reply

    def _parsed(self, text: str, *, has_calls: bool) -> dict[str, Any]:
        """A server that has once given a plan is not doubted for one bad reply."""
        with suppress(ValueError, RecursionError):
            if isinstance(fields := json.loads(text.removeprefix("```json").strip("`")), dict):
                self._has_planned = True
                return fields
        if (text or has_calls) and not self._has_planned:
            raise NoSchemaError("The model server does not hold its replies to a JSON schema.")
        raise BadPlanError("The reply was no JSON object.")

    def _remember(self, asked: Example, request: Request) -> None:
        if request.plan.want in REFUSALS:
            return
        self._last = request
        self._earlier.append(asked)
        if len(self._earlier) > _MOST_EARLIER:
            # Half at once, since whatever is kept has to be read anew.
            del self._earlier[: _MOST_EARLIER // 2]


def _checked(chosen: dict[str, Any], options: Options) -> Plan:
    """Some servers take a schema as advice, so the choices are checked here too."""
    for name, allowed in options.choices.items():
        if allowed and chosen.get(name) not in (None, "", *allowed):
            raise BadPlanError(f"`{name}` must be one of {json.dumps(allowed, ensure_ascii=False)}.")
    offered = {name: value for name, value in chosen.items() if name in options.choices and value is not None}
    try:
        return Plan.model_validate(offered | options.settled)
    except ValidationError as error:
        faults = "; ".join(f"`{each['loc'][0]}`: {each['msg']}" for each in error.errors()[:3])
        raise BadPlanError(f"{faults}.") from None
