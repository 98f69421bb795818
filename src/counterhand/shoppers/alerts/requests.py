"""Handling a shopper's request for an alert. All checks run before the shopper is asked to confirm."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from counterhand.core.errors import RequestError
from counterhand.core.text import comma_list, quoted
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.link_sender import LinkSender
from counterhand.shoppers.alerts.model import Alert, AlertSituation, Outcome
from counterhand.shoppers.alerts.store import AlertStore, IsSame
from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.identity import Shopper
from counterhand.shoppers.wording import ShopperWording
from counterhand.snapshots.catalog.model import StockStatus
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.sizes import offered_values
from counterhand.snapshots.catalog.variant_identity import (
    ProductVariant,
    VariantIdentity,
    find_variant,
    resolve_group_member,
)


@dataclass(frozen=True)
class CheckedRequest:
    """A request for an alert that has passed every check."""

    shopper: Shopper
    item: ProductVariant
    is_same: IsSame
    situation: AlertSituation
    question: str
    # The label of the question's checkbox.
    agreement: str


@dataclass(frozen=True)
class AlertOutcome:
    alert: Alert
    is_new: bool
    outcome: Outcome
    note: str


class AlertRequests:
    def __init__(
        self,
        home: Path,
        settings: Settings,
        clock: Callable[[], datetime],
        public_url: str,
    ) -> None:
        self._settings = settings
        self._public_url = public_url
        self._wording = ShopperWording(settings.shop)
        self.store = AlertStore(ShopperDatabase(home, settings.alerts), settings.alerts, clock)
        self._links = LinkSender(home, settings, self.store.database, clock)

    def check(self, shopper: Shopper, catalog: CatalogReader, sku: str, size: str | None) -> CheckedRequest:
        item = _sold_out_variant(catalog, sku, size)

        def is_same(identity: VariantIdentity) -> bool:
            return find_variant(catalog, identity) == item

        situation = self.store.situation(shopper, item, is_same)
        local, _, domain = situation.email.partition("@")
        phrase = "alert_question_by_email" if situation.email else "alert_question"
        question = self._wording.say(phrase, item=item.title, email=f"{local[:1]}…@{domain}")
        return CheckedRequest(shopper, item, is_same, situation, question, self._wording.say("agree"))

    def repeat(self, request: CheckedRequest, alert: Alert) -> AlertOutcome:
        """A shopper who asks again for an unconfirmed alert may not have its link, so it is sent again."""
        preface = "The shopper has this alert already. "
        if alert.status == "pending" and not self._sending_obstacle(request):
            try:
                alert = self.store.renew(alert.id) or alert
            except RequestError:
                note = "They can get no more links today, so none was sent. The last one may still work."
                return AlertOutcome(alert, False, "no_new_link", preface + note)
        result = self._describe(request, alert, is_new=False, mail_state=request.situation.mail_state)
        return replace(result, note=preface + result.note)

    def create_confirmed(self, request: CheckedRequest) -> AlertOutcome:
        alert, is_new = self._create(request, agreed_to=request.question)
        return self._describe(request, alert, is_new=is_new)

    def create_pending(self, request: CheckedRequest) -> AlertOutcome:
        """Confirm by emailed link, for hosts without elicitation. The model never sees the link."""
        obstacle = self._sending_obstacle(request) or (
            "" if self._public_url else "the shop has no page to confirm on"
        )
        if obstacle:
            raise RequestError(
                "This host cannot ask the user to confirm, and no confirmation link can be sent, "
                f"because {obstacle}. Nothing was stored.",
                code="cannot_confirm",
            )
        alert, is_new = self._create(request, agreed_to=None)
        return self._describe(request, alert, is_new=True) if is_new else self.repeat(request, alert)

    def _create(self, request: CheckedRequest, agreed_to: str | None) -> tuple[Alert, bool]:
        return self.store.create(
            request.shopper,
            request.item,
            request.is_same,
            terms=request.situation.terms,
            agreed_to=agreed_to,
            link_base=self._public_url,
        )

    def _sending_obstacle(self, request: CheckedRequest) -> str:
        if not request.situation.email:
            return "the shop has no verified email address for this shopper"
        return "" if self._links.is_set_up else "the shop has not set up sending"

    def _describe(
        self, request: CheckedRequest, alert: Alert, *, is_new: bool, mail_state: str | None = None
    ) -> AlertOutcome:
        outcome: Outcome = "unsendable"
        if obstacle := self._sending_obstacle(request):
            note = (
                f"The alert is stored, but no message can be sent, because {obstacle}. Tell the shopper so."
            )
        elif alert.status == "pending":
            outcome = self._links.send(alert.id)
            until = alert.created_at + timedelta(hours=self._settings.alerts.confirm_within_hours)
            note = (
                "A confirmation link was emailed to the shopper. The alert does nothing unless they follow "
                f"it by {until:%Y-%m-%d %H:%M} UTC. If it does not arrive, repeat this call in a minute."
                if outcome == "link_sent"
                else "A confirmation link is not emailed yet, but will be once the shop's mail works. "
                "The alert does nothing unless they follow it."
            )
        elif mail_state == "failed":
            note = (
                "Its email was refused by their mailbox. To try again, cancel the alert and create it anew."
            )
        else:
            outcome, note = (
                "active",
                "The shopper gets one email when it is back in stock. Nothing is reserved.",
            )
        return AlertOutcome(alert, is_new, outcome, note)


def _sold_out_variant(catalog: CatalogReader, sku: str, size: str | None) -> ProductVariant:
    found = catalog.find(sku)
    variants = found.variants_in(size)
    if len(variants) != 1:
        choices = "; ".join(
            f"{name}: {comma_list(values, 30)}" for name, values in offered_values(variants).items()
        )
        raise RequestError(
            f"An alert is for one variant, and {quoted(found.product.name)} has {len(variants)} that match. "
            f"Ask the shopper which, and pass it as `size`, or pass that variant's `sku`. {choices}",
            code="several_variants",
        )
    item = resolve_group_member(catalog, found.product, variants[0])
    if (status := item.variant.status) is not StockStatus.OUT_OF_STOCK:
        why = (
            "The shop does not say if it has any"
            if status is StockStatus.UNKNOWN
            else "It can be ordered now"
        )
        raise RequestError(
            f"{quoted(item.title)} is {status.value}, and alerts are only for out_of_stock. {why}.",
            code="stock_unknown" if status is StockStatus.UNKNOWN else "available",
        )
    return item
