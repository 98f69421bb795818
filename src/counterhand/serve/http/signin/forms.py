"""The pages on which a shopper gives an address, types the code, and agrees or signs out."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass

import anyio.to_thread
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from counterhand.core.masking import mask_emails
from counterhand.core.text import clean_line, shorten
from counterhand.serve.gate.errors import RateLimitedError
from counterhand.serve.http.signin.authorize import Authorizer, BadAuthorizationError
from counterhand.serve.http.signin.redirects import with_response
from counterhand.serve.http.signin.screens import SIGNIN_PATH, Screens
from counterhand.serve.http.signin.visits import Visit, Visits
from counterhand.serve.http.site import caller_network
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.mail.message import SendError
from counterhand.shoppers.signin.codes import EmailedCodes, typed_address
from counterhand.shoppers.signin.counts import LimitReachedError
from counterhand.shoppers.signin.grants import Grants, create_grant, end_all_grants

logger = logging.getLogger(__name__)


@dataclass
class SignInForms:
    issuer: str
    database: ShopperDatabase
    authorizer: Authorizer
    visits: Visits
    codes: EmailedCodes
    grants: Grants
    screens: Screens

    def __post_init__(self) -> None:
        # A separate thread limit, so that a slow mail server cannot use up the threads that check tokens.
        self._mail_threads = anyio.CapacityLimiter(20)

    async def authorize(self, request: Request) -> Response:
        given = QueryParams(await request.body()) if request.method == "POST" else request.query_params
        try:
            terms = await self.authorizer.checked(given, f"address {caller_network(request)}")
        except BadAuthorizationError as error:
            return self.screens.refusal(str(error), error.way_back, error.code)
        except RateLimitedError:
            return self.screens.notice("busy")
        return self._begin(request, Visit(terms=terms, state=given.get("state")))

    async def sign_out(self, request: Request) -> Response:
        return self._begin(request, Visit())

    async def step(self, request: Request) -> Response:
        """Any form that is sent twice, by a double tap or a reload, has one effect and gives one page."""
        is_post = request.method == "POST"
        if is_post and not self.visits.is_from_our_page(request):
            return self.screens.notice("elsewhere")
        given = QueryParams(await request.body()) if is_post else request.query_params
        if not (visit := self.visits.read(token := given.get("visit", ""), request)):
            return self.screens.notice("lost")
        if not is_post:
            return await run_in_threadpool(self._current, visit, token, "again" in given)
        if "email" in given:
            return await anyio.to_thread.run_sync(
                self._send_code,
                visit,
                token,
                given["email"],
                caller_network(request),
                limiter=self._mail_threads,
            )
        return await run_in_threadpool(
            self._enter_code if "code" in given else self._decide, visit, token, given
        )

    def _begin(self, request: Request, visit: Visit) -> Response:
        browser = self.visits.browser_of(request)
        response = self.screens.form("address", visit, self.visits.token(visit, browser))
        self.visits.set_cookie(request, response, browser)
        return response

    def _current(self, visit: Visit, token: str, wants_new_code: bool = False, problem: str = "") -> Response:
        progress = self.codes.progress(visit.id)
        if progress.state in ("allow", "deny"):
            is_signed_out = progress.state == "allow" and not visit.terms
            return self.screens.notice("signed_out") if is_signed_out else self.screens.decided()
        if wants_new_code or progress.state == "ended":
            token = self.visits.with_new_form(token, progress.code_id)
            problem = "" if wants_new_code else "code_ended"
            return self.screens.form("address", visit, token, progress.email, problem)
        if progress.state == "proved":
            return self.screens.form("consent", visit, token, progress.email)
        return self.screens.form("code", visit, token, progress.email, problem)

    def _send_code(self, visit: Visit, token: str, typed: str, caller: str) -> Response:
        def refusal(problem: str, wait_minutes: int = 0) -> Response:
            return self.screens.form(
                "address", visit, token, shorten(clean_line(typed), 300), problem, wait_minutes
            )

        if not (email := typed_address(typed)):
            return refusal("not_an_address")
        try:
            self.codes.send(visit.id, visit.form_id, email, caller, self.screens.mail_facts(visit))
        except LimitReachedError as error:
            if not error.limit.subject:
                logger.warning("No more codes are sent for now, since auth.codes_per_hour is reached.")
            return refusal("too_many_codes", math.ceil(error.wait_seconds / 60))
        except SendError as error:
            logger.error("A sign-in code is not sent: %s", shorten(mask_emails(clean_line(str(error))), 300))
            return refusal("address_refused" if error.failure == "refused" else "mail_down")
        return _see_other(f"{SIGNIN_PATH}?visit={token}")

    def _enter_code(self, visit: Visit, token: str, given: Mapping[str, str]) -> Response:
        if (verdict := self.codes.enter(visit.id, given["code"])) == "right":
            return _see_other(f"{SIGNIN_PATH}?visit={token}")
        return self._current(
            visit, token, problem="code_incomplete" if verdict == "incomplete" else "code_wrong"
        )

    def _decide(self, visit: Visit, token: str, given: Mapping[str, str]) -> Response:
        """After a double tap, a browser follows only the second answer, so the two must be the same."""
        terms, code = visit.terms, self.visits.code_of(visit)
        is_allowed = given.get("decision") == "allow"
        with self.database.transaction() as connection:
            email = self.codes.use_proof(connection, visit.id, "allow" if is_allowed else "deny")
            if email and is_allowed and terms:
                create_grant(connection, Shopper.of_address(email), terms, code)
            elif email and is_allowed:
                end_all_grants(connection, Shopper.of_address(email))
        state = self.codes.progress(visit.id).state
        if state == "deny" and not terms:
            return _see_other("/")
        if state == "deny" and terms:
            return _see_other(
                with_response(terms.redirect_uri, self.issuer, visit.state, error="access_denied")
            )
        # A code that the assistant has used must not reach it again, since a second use ends the sign-in.
        if state == "allow" and terms and (grant := self.grants.of_code(code)) and not grant.is_exchanged:
            return _see_other(with_response(terms.redirect_uri, self.issuer, visit.state, code=code))
        return self._current(visit, token, problem="code_incomplete")


def _see_other(url: str) -> Response:
    return RedirectResponse(url, 303, {"Cache-Control": "no-store"})
