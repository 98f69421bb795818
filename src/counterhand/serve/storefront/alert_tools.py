"""The storefront's alert tools, which include the only tools in Counterhand that write."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import anyio.to_thread
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult
from pydantic import BaseModel, Field

from counterhand.core.errors import CounterhandError, RequestError, UnavailableError
from counterhand.serve.gate.callers import Scope
from counterhand.serve.gate.consent import ask_consent, can_elicit
from counterhand.serve.gate.current_call import current_caller, current_snapshot
from counterhand.serve.gate.results import ToolResult
from counterhand.serve.gate.server import GatedServer
from counterhand.serve.storefront.arguments import Size, Sku
from counterhand.serve.storefront.demand import record_demand
from counterhand.settings.loading import Settings
from counterhand.shoppers.alerts.model import Alert, AlertStatus, Outcome
from counterhand.shoppers.identity import Shopper
from counterhand.snapshots.catalog.reader import CatalogReader
from counterhand.snapshots.catalog.variant_identity import find_variant
from counterhand.snapshots.watcher import SnapshotSource

if TYPE_CHECKING:
    from counterhand.shoppers.alerts.requests import AlertRequests


T = TypeVar("T")
StatusField = Annotated[
    AlertStatus, Field(description="pending: not yet confirmed. active: waiting for stock.")
]

logger = logging.getLogger(__name__)


class AlertSummary(BaseModel):
    alert_id: str
    status: StatusField
    sku: str = Field(description="The variant's.")
    name: str
    created_at: datetime

    @classmethod
    def of(cls, alert: Alert, catalog: CatalogReader | None, **others: Any) -> Self:
        item = find_variant(catalog, alert.identity) if catalog else None
        sku, name = (item.variant.reference, item.title) if item else (alert.reference, alert.title)
        return cls(
            alert_id=alert.id, status=alert.status, sku=sku, name=name, created_at=alert.created_at, **others
        )


class CreatedAlert(AlertSummary, ToolResult):
    outcome: Outcome = Field(description="link_queued: the shop could not send the confirmation link yet.")
    created: bool = Field(description="False if the shopper had this alert already.")
    can_send: bool = Field(description="False if the shop cannot get a message to the shopper.")
    note: str = Field(description="What happens next. Pass it on to the shopper.")


class OpenAlerts(ToolResult):
    alerts: list[AlertSummary] = Field(description="The shopper's own that are still open, oldest first.")
    matched_count: int
    truncated: bool = Field(False, description="Always false: a shopper has few.")


class CancelledAlert(OpenAlerts):
    alert_id: str
    status: StatusField


def add_alert_tools(
    server: GatedServer,
    catalogs: SnapshotSource[CatalogReader],
    home: Path,
    settings: Settings,
    clock: Callable[[], datetime],
    public_url: str,
) -> None:
    opened: list[AlertRequests] = []
    opening = threading.Lock()
    # A separate thread limit, so that a slow mail server cannot use up the threads of other work.
    threads = anyio.CapacityLimiter(40)

    def with_requests(work: "Callable[[AlertRequests], T]") -> T:
        # Imported on first use to keep startup fast, because a host starts this server at every launch.
        from counterhand.shoppers.alerts.requests import AlertRequests

        try:
            with opening:
                if not opened:
                    opened.append(AlertRequests(home, settings, clock, public_url))
            return work(opened[0])
        except RequestError:
            raise
        except CounterhandError as error:
            logger.error("%s", error)
            raise UnavailableError(
                "The shop cannot reach its alerts just now. Tell the user, and try again later: repeating "
                "the call is safe. The owner can find the cause in the server's log."
            ) from None

    async def in_thread(work: "Callable[[AlertRequests], T]") -> T:
        return await anyio.to_thread.run_sync(with_requests, work, limiter=threads)

    def listed(alerts: list[Alert]) -> dict[str, Any]:
        served = catalogs.current_if_any()
        summaries = [AlertSummary.of(alert, served[1] if served else None) for alert in alerts]
        return {"alerts": summaries, "matched_count": len(summaries)}

    @server.write_tool("Create a back-in-stock alert", scope=Scope.ALERTS, sends=True)
    async def create_back_in_stock_alert(
        context: Context[None, Any], sku: Sku, size: Size = None
    ) -> CreatedAlert | InputRequiredResult:
        """Have the shop email the shopper once, when one out_of_stock variant is back. Use it only when the
        shopper asks for that, not for what can be bought now. The shop asks the shopper to confirm, in a form
        or by an emailed link, and you cannot confirm for them. It takes no address: the shop knows who is
        signed in. Repeating it is safe. Tell the shopper what `note` says."""
        shopper, (_, catalog) = _shopper(), current_snapshot(catalogs)
        record_demand(catalog.find(sku), size)
        request = await in_thread(lambda requests: requests.check(shopper, catalog, sku, size))
        existing = request.situation.open_alert
        if existing and (existing.status == "active" or not can_elicit(context)):
            done = await in_thread(lambda requests: requests.repeat(request, existing))
        elif not can_elicit(context):
            done = await in_thread(lambda requests: requests.create_pending(request))
        elif question := await ask_consent(
            context, request.question, request.agreement, request.situation.terms
        ):
            return question
        else:
            done = await in_thread(lambda requests: requests.create_confirmed(request))
        fields = {"created": done.is_new, "outcome": done.outcome, "note": done.note}
        return CreatedAlert.of(done.alert, catalog, can_send=done.outcome != "unsendable", **fields)

    @server.read_tool("List my alerts", scope=Scope.ALERTS)
    async def list_my_alerts() -> OpenAlerts:
        """List the signed-in shopper's open back-in-stock alerts. Use it to find an `alert_id`, or to see
        whether one is confirmed. It does not show anyone else's, or those that were sent or cancelled."""
        shopper = _shopper()
        return OpenAlerts(**listed(await in_thread(lambda requests: requests.store.open_alerts(shopper))))

    @server.write_tool("Cancel an alert", scope=Scope.ALERTS, removes=True)
    async def cancel_alert(
        alert_id: Annotated[str, Field(max_length=100, description="An `alert_id` from list_my_alerts.")],
    ) -> CancelledAlert:
        """Cancel one of the signed-in shopper's alerts, and list those that stay open. Use it only when the
        shopper asks. It cannot cancel anyone else's, or an order."""
        shopper = _shopper()
        alert, others = await in_thread(lambda requests: requests.store.cancel(shopper, alert_id))
        return CancelledAlert(alert_id=alert.id, status=alert.status, **listed(others))


def _shopper() -> Shopper:
    """The caller is a signed-in shopper, because the gate has checked these tools' ALERTS scope."""
    caller = current_caller()
    return Shopper(caller.issuer, caller.subject, caller.verified_email)
