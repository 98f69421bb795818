"""Mailing the digest to the owner, once for each week."""

import secrets
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path

import anyio

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import Days, Period, TimeRange, named_range
from counterhand.core.private_files import write_private
from counterhand.owner.digest.content import Digest, has_news, make_digest
from counterhand.owner.digest.rendering import as_html, as_text
from counterhand.settings.loading import Settings
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.shoppers.mail.message import MailMessage, SendError
from counterhand.snapshots.manifest import served_manifest
from counterhand.snapshots.orders.storage import ORDERS

# A nightly export has this long to bring the week's last orders.
_WAIT_FOR_ORDERS = timedelta(days=1)


def send_digest(settings: Settings, digest: Digest, name: str = "") -> None:
    """`name` makes the message's ID. With none, the message is unlike any other."""
    if not settings.owner.email:
        raise CounterhandError("The digest has nowhere to go. Set owner.email.")
    if not (channel := configured_channel(settings)):
        raise CounterhandError("The digest cannot be sent until mail.host or webhook.url is set.")
    token = sha256(name.encode()).hexdigest()[:20] if name else secrets.token_hex(10)
    content = (digest.subject, as_text(digest), as_html(digest))
    try:
        channel.send(MailMessage(f"msg_{token}.digest", "digest", settings.owner.email, *content, None, {}))
    except SendError as error:
        raise CounterhandError(f"The digest was not sent: {error}.") from None


def send_if_due(home: Path, settings: Settings, now: datetime) -> bool:
    """Return whether last week's digest was sent now. The caller holds the lock of `sync`.

    If the process is killed between the mail server's yes and the record of it, the next round sends a
    message with the same ID, which mail programs show once.
    """
    week, orders = _last_week(settings, now), served_manifest(home, ORDERS)
    assert week.end
    last_day = _last_day(week, settings)
    is_complete = orders.data_as_of >= week.end if orders else has_news(home)
    is_overdue = orders and now >= week.end + _WAIT_FOR_ORDERS
    if _last_day_sent(home) >= last_day or not (is_complete or is_overdue):
        return False
    digest = anyio.run(make_digest, home, settings, "last_week", now)
    send_digest(settings, digest, f"{home.resolve()} {settings.owner.email} {last_day}")
    _record_last_week_as_sent(home, settings, now)
    return True


def send_now(home: Path, settings: Settings, digest: Digest, period: Period, now: datetime) -> None:
    """Send it at the owner's word. If it is last week's, no round sends that again."""
    send_digest(settings, digest)
    if period == "last_week":
        _record_last_week_as_sent(home, settings, now)


def _record_last_week_as_sent(home: Path, settings: Settings, now: datetime) -> None:
    write_private(_record(home), _last_day(_last_week(settings, now), settings).encode())


def _last_week(settings: Settings, now: datetime) -> TimeRange:
    return named_range("last_week", now, settings.shop.zone, settings.shop.first_weekday)


def _last_day(week: TimeRange, settings: Settings) -> str:
    return str(Days.of(week, settings.shop.zone).last)


def _last_day_sent(home: Path) -> str:
    return _record(home).read_text() if _record(home).exists() else ""


def _record(home: Path) -> Path:
    return home / "digest-sent.txt"
