"""Sending the owner a test mail."""

import secrets
from pathlib import Path

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.owner.verify.evidence import CheckResult
from counterhand.settings.loading import Settings
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.shoppers.mail.message import SendError
from counterhand.shoppers.mail.templates import MessageTemplates

_TIMEOUT_SECONDS = 30


def check_mail(home: Path, settings: Settings, to: str) -> CheckResult:
    """With no address, the message goes to the shop's own sender."""
    to = to or settings.mail.sender
    try:
        if not (channel := configured_channel(settings, _TIMEOUT_SECONDS)) or not to:
            problem = "none was sent. Pass --mail-to" if channel else "there is no way to send. Set mail.host"
            return CheckResult.of(
                "live", "test mail", [problem], "", only_warn=not settings.auth.builtin or bool(channel)
            )
        message_id = f"msg_{secrets.token_hex(10)}.test_mail"
        channel.send(
            MessageTemplates(home, settings).message(
                message_id, "test_mail", to, {}, utc_now(), event_type="test"
            )
        )
    except (SendError, CounterhandError) as error:
        return CheckResult.of("live", "test mail", [str(error)], "")
    return CheckResult.of("live", "test mail", [], f"sent to {to}. See that it arrives, and not as spam")
