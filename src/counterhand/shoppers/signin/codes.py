"""Proving an address by a code that is sent to it. Nothing here knows whether it is a customer's.

A visit is one browser's way through the pages. A code belongs to the visit that asked for it.
"""

import hmac
import secrets
import time
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, and_, delete, select, update

from counterhand.core.errors import CounterhandError
from counterhand.core.periods import utc_now
from counterhand.settings.fields import is_mail_address
from counterhand.settings.loading import Settings
from counterhand.shoppers.accounts import erase_expired_sign_ins
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.links import secret_key
from counterhand.shoppers.mail.channels import configured_channel
from counterhand.shoppers.mail.message import MailMessage, SendError
from counterhand.shoppers.mail.templates import MessageTemplates
from counterhand.shoppers.signin.counts import DAY, HOUR, Counts, Limit
from counterhand.shoppers.tables import emailed_codes

DIGITS = 8
MINUTES = 10
TRIES = 5
_CHANNEL_TIMEOUT_SECONDS = 30

Verdict = Literal["right", "wrong", "incomplete", "ended"]


class Progress(NamedTuple):
    email: str
    is_proved: bool


def typed_address(text: str) -> str | None:
    """Return the address in lower case, or None if it is none. Mail goes to exactly what is returned."""
    address = text.strip()
    return address.lower() if is_mail_address(address) and "." in address.partition("@")[2] else None


class EmailedCodes:
    def __init__(
        self,
        home: Path,
        settings: Settings,
        database: ShopperDatabase,
        counts: Counts,
        templates: MessageTemplates,
    ) -> None:
        if not (channel := configured_channel(settings, _CHANNEL_TIMEOUT_SECONDS)):
            raise CounterhandError("There is no way to send a code. Set mail.host and mail.sender.")
        self._channel, self._templates = channel, templates
        self._database, self._counts, self._auth = database, counts, settings.auth
        self._key = secret_key(home, settings.alerts, "emailed codes")

    def send(self, visit_id: str, email: str, caller: str, facts: Mapping[str, object]) -> None:
        """Replace the visit's code. Raises `LimitReachedError` or `SendError`.

        The message does not wait in the outbox, where the code would be stored as it is.
        """
        now, code = time.time(), f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        message = self.message(email, code, facts)
        of_caller = Limit("codes for a caller", caller, self._auth.codes_per_caller, HOUR)
        of_mail = [*self._address_limits(email), Limit("codes", "", self._auth.codes_per_hour, HOUR)]
        with self._database.transaction() as connection:
            count_id = self._counts.add(connection, [of_caller, *of_mail], now)
            erase_expired_sign_ins(connection, now)
            connection.execute(delete(emailed_codes).where(emailed_codes.c.visit_id == visit_id))
            row = {"visit_id": visit_id, "email": email, "code_hash": self._hash(visit_id, code)}
            connection.execute(
                emailed_codes.insert().values(
                    **row, tries_left=TRIES, count_id=count_id, expires_at=now + 60 * MINUTES
                )
            )
        try:
            self._channel.send(message)
        except SendError as error:
            with self._database.transaction() as connection:
                unsent = delete(emailed_codes).where(emailed_codes.c.count_id == count_id)
                tries_left = connection.scalar(unsent.returning(emailed_codes.c.tries_left))
                # A code that was guessed at stays counted, or an outage would give guesses for nothing.
                if error.failure == "down" and tries_left == TRIES:
                    self._counts.take_back(connection, count_id, of_mail)
            raise

    def message(self, email: str, code: str, facts: Mapping[str, object]) -> MailMessage:
        given = {**facts, "code": code, "minutes": MINUTES}
        message_id = f"msg_{secrets.token_hex(10)}.signin_code"
        return self._templates.message(
            message_id, "signin_code", email, given, utc_now(), event_type="signin.code"
        )

    def progress(self, visit_id: str) -> Progress | None:
        """None if the visit has no code that still works."""
        with self._database.consistent_read() as connection:
            row = connection.execute(select(emailed_codes).where(_is_live(visit_id))).first()
        return Progress(row.email, row.code_hash is None) if row else None

    def enter(self, visit_id: str, typed: str) -> Verdict:
        code = "".join(str(unicodedata.decimal(each)) for each in typed if each.isdecimal())
        if len(code) != DIGITS:
            return "incomplete"
        with self._database.transaction() as connection:
            # One statement, so that tries made at once are each counted.
            one_try = update(emailed_codes).where(_is_live(visit_id), emailed_codes.c.code_hash.is_not(None))
            row = connection.execute(
                one_try.values(tries_left=emailed_codes.c.tries_left - 1).returning(emailed_codes)
            ).first()
            if not row:
                return "ended"
            if not hmac.compare_digest(row.code_hash, self._hash(visit_id, code)):
                return "wrong" if row.tries_left else "ended"
            proved = {"code_hash": None, "tries_left": 1, "expires_at": time.time() + 60 * MINUTES}
            connection.execute(
                update(emailed_codes).where(emailed_codes.c.visit_id == visit_id).values(proved)
            )
            self._counts.take_back(connection, row.count_id, self._address_limits(row.email))
        return "right"

    def use_proof(self, connection: Connection, visit_id: str) -> str | None:
        """Return the address that the visit proved. It is returned once."""
        proved = delete(emailed_codes).where(_is_live(visit_id), emailed_codes.c.code_hash.is_(None))
        email: str | None = connection.scalar(proved.returning(emailed_codes.c.email))
        return email

    def _address_limits(self, email: str) -> list[Limit]:
        """Tags and dots are ignored, since large providers deliver all such spellings to one mailbox."""
        name, _, domain = email.partition("@")
        mailbox, most = f"{name.partition('+')[0].replace('.', '')}@{domain}", self._auth.codes_per_address
        return [
            Limit("a day's codes for an address", mailbox, 3 * most, DAY),
            Limit("codes for an address", mailbox, most, HOUR),
        ]

    def _hash(self, visit_id: str, code: str) -> str:
        return hmac.digest(self._key, f"{visit_id} {code}".encode(), "sha256").hex()


def _is_live(visit_id: str) -> ColumnElement[bool]:
    columns = emailed_codes.c
    return and_(columns.visit_id == visit_id, columns.expires_at > time.time(), columns.tries_left > 0)
