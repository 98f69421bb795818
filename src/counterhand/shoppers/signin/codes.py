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

from sqlalchemy import ColumnElement, Connection, and_, case, delete, select, update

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
# The same form within this time is a double tap, and sends no second code.
_REPEAT_SECONDS = 60

Verdict = Literal["right", "wrong", "incomplete", "ended"]


class Progress(NamedTuple):
    # "ended" if the visit has no code that still works. The last two are the shopper's decision.
    state: Literal["sent", "proved", "ended", "allow", "deny"]
    email: str = ""
    # Another for each code that is sent.
    code_id: str = ""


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

    def send(self, visit_id: str, form_id: str, email: str, caller: str, facts: Mapping[str, object]) -> None:
        """Replace the visit's code. Raises `LimitReachedError` or `SendError`.

        The message does not wait in the outbox, where the code would be stored as it is.
        """
        now, code = time.time(), f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
        message = self.message(email, code, facts)
        of_caller = Limit("codes for a caller", caller, self._auth.codes_per_caller, HOUR)
        of_mail = [*self._address_limits(email, caller), Limit("codes", "", self._auth.codes_per_hour, HOUR)]
        columns = emailed_codes.c
        just_sent = select(columns.visit_id).where(
            _is_live(visit_id),
            columns.form_id == form_id,
            columns.email == email,
            columns.code_hash.is_not(None),
            columns.expires_at > now + 60 * MINUTES - _REPEAT_SECONDS,
        )
        with self._database.transaction() as connection:
            self._database.lock(connection, "emailed codes")
            if connection.scalar(just_sent):
                return
            count_id = self._counts.add(connection, [of_caller, *of_mail], now)
            erase_expired_sign_ins(connection, now)
            connection.execute(delete(emailed_codes).where(emailed_codes.c.visit_id == visit_id))
            row = {"visit_id": visit_id, "email": email, "code_hash": self._hash(visit_id, code)}
            connection.execute(
                emailed_codes.insert().values(
                    **row, form_id=form_id, tries_left=TRIES, count_id=count_id, expires_at=now + 60 * MINUTES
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

    def progress(self, visit_id: str) -> Progress:
        with self._database.consistent_read() as connection:
            row = connection.execute(
                select(emailed_codes).where(emailed_codes.c.visit_id == visit_id)
            ).first()
        if not row:
            return Progress("ended")
        if row.decision:
            return Progress(row.decision)
        is_live = row.tries_left > 0 and row.expires_at > time.time()
        return Progress(
            "ended" if not is_live else "sent" if row.code_hash else "proved", row.email, row.count_id
        )

    def enter(self, visit_id: str, typed: str) -> Verdict:
        code = "".join(str(unicodedata.decimal(each)) for each in typed if each.isdecimal())
        if len(code) != DIGITS:
            return "incomplete"
        given = self._hash(visit_id, code)
        with self._database.transaction() as connection:
            # One statement, so that tries made at once are each counted.
            one_try = update(emailed_codes).where(_is_live(visit_id), emailed_codes.c.code_hash.is_not(None))
            # The same wrong code again is no new guess.
            cost = case((emailed_codes.c.wrong_hash == given, 0), else_=1)
            counted = one_try.values(tries_left=emailed_codes.c.tries_left - cost, wrong_hash=given)
            row = connection.execute(counted.returning(emailed_codes)).first()
            if not row:
                return "ended"
            if not hmac.compare_digest(row.code_hash, given):
                return "wrong" if row.tries_left else "ended"
            proved = {
                "code_hash": None,
                "wrong_hash": None,
                "tries_left": 1,
                "expires_at": time.time() + 60 * MINUTES,
            }
            connection.execute(
                update(emailed_codes).where(emailed_codes.c.visit_id == visit_id).values(proved)
            )
            self._counts.take_back(connection, row.count_id, self._address_limits(row.email, ""))
        return "right"

    def use_proof(self, connection: Connection, visit_id: str, decision: str) -> str | None:
        """Return the address that the visit proved, once, and keep the decision in its place."""
        is_proved = and_(_is_live(visit_id), emailed_codes.c.code_hash.is_(None))
        email: str | None = connection.scalar(
            select(emailed_codes.c.email).where(is_proved).with_for_update()
        )
        decided = {"email": "", "decision": decision, "tries_left": 0, "expires_at": time.time() + HOUR}
        connection.execute(update(emailed_codes).where(is_proved).values(decided))
        return email

    def _address_limits(self, email: str, caller: str) -> list[Limit]:
        """Tags and dots are ignored, since large providers deliver all such spellings to one mailbox.

        One caller has half of a mailbox's codes, so that a stranger leaves the rest to its owner.
        """
        name, _, domain = email.partition("@")
        mailbox, most = f"{name.partition('+')[0].replace('.', '')}@{domain}", self._auth.codes_per_address
        share = max(most // 2, 1)
        return [
            Limit("a day's codes for an address from a caller", f"{mailbox} {caller}", 3 * share, DAY),
            Limit("a day's codes for an address", mailbox, 3 * most, DAY),
            Limit("codes for an address from a caller", f"{mailbox} {caller}", share, HOUR),
            Limit("codes for an address", mailbox, most, HOUR),
        ]

    def _hash(self, visit_id: str, code: str) -> str:
        return hmac.digest(self._key, f"{visit_id} {code}".encode(), "sha256").hex()


def _is_live(visit_id: str) -> ColumnElement[bool]:
    columns = emailed_codes.c
    return and_(columns.visit_id == visit_id, columns.expires_at > time.time(), columns.tries_left > 0)
