"""Asking the user, not the model, a yes-or-no question, in protocol versions before and since 2026-07-28."""

from typing import Any

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import ElicitRequest, ElicitRequestFormParams, ElicitResult, InputRequiredResult
from mcp_types.version import is_version_at_least

from counterhand.core.errors import RequestError
from counterhand.serve.gate.errors import DeclinedError

_KEY = "consent"


def can_elicit(context: Context[None, Any]) -> bool:
    elicitation = context.client_capabilities.elicitation if context.client_capabilities else None
    has_forms = elicitation is not None and (elicitation.form is not None or elicitation.url is None)
    return has_forms and (_uses_input_required(context) or context.session.can_send_request)


async def ask_consent(
    context: Context[None, Any], question: str, agreement: str, terms: str
) -> InputRequiredResult | None:
    """Return None if the user agreed. The tool must return any other result, and is then called again.

    An answer is valid only if `terms` have not changed since the question. They are sealed in the request
    state, which a client can replay, so they must change once the answer has been acted on.
    """
    checkbox = {"type": "boolean", "title": agreement}
    form: dict[str, Any] = {"type": "object", "properties": {"confirm": checkbox}, "required": ["confirm"]}
    if not _uses_input_required(context):
        try:
            answer: object = await context.session.elicit_form(question, form, context.request_id)
        except (MCPError, ValueError):
            raise RequestError(
                "The host could not put the question to the user, so nothing was stored.",
                code="cannot_confirm",
            ) from None
    elif not context.request_state:
        request = ElicitRequest(params=ElicitRequestFormParams(message=question, requested_schema=form))
        return InputRequiredResult(input_requests={_KEY: request}, request_state=terms)
    elif context.request_state != terms:
        raise RequestError(
            "That confirmation is used or out of date, so nothing was stored. Call again to ask anew.",
            code="out_of_date",
        )
    else:
        answer = (context.input_responses or {}).get(_KEY)
    if not (
        isinstance(answer, ElicitResult)
        and answer.action == "accept"
        and (answer.content or {}).get("confirm") is True
    ):
        raise DeclinedError(
            "The user did not confirm, so nothing was stored. Call again only if they ask you to."
        )
    return None


def _uses_input_required(context: Context[None, Any]) -> bool:
    return is_version_at_least(context.protocol_version or "", "2026-07-28")
