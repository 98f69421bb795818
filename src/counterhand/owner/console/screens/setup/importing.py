"""Taking dropped files, and confirming their import."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import zip_longest

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.responses import Response

from counterhand.core.errors import CounterhandError, explain
from counterhand.core.notation import DateOrder, DecimalMark
from counterhand.core.periods import utc_now
from counterhand.core.text import clean_line, shorten
from counterhand.ingest.formats.files import SourceFile
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.pipeline.order_history import has_orders
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.pipeline.uploads import (
    Imported,
    may_be_a_page,
    preview_sheet,
    sort_uploads,
    upload_sources,
)
from counterhand.owner.console.jobs import Job
from counterhand.owner.console.pending import KEPT_SECONDS, PendingUpload
from counterhand.owner.console.screens.setup.known_sheets import known_choices, remember, sheet_key
from counterhand.owner.console.screens.setup.overview import overview
from counterhand.owner.console.screens.setup.shop_details import details, sent_details
from counterhand.owner.console.shop import Shop
from counterhand.owner.console.tasks.importing import import_files
from counterhand.owner.console.view import View, see
from counterhand.settings.fields import outlet_name

_KIND_NAMES: dict[Imported, str] = {
    "products": "Products that I sell",
    "orders": "Sales that I made",
    "services": "Services that I offer",
    "pages": "A page, such as opening hours",
}
_KINDS: dict[str, Imported] = {name: name for name in _KIND_NAMES}
_DECIMAL_MARKS: dict[str, DecimalMark] = {"point": "point", "comma": "comma"}
_DATE_ORDERS: dict[str, DateOrder] = {"day-first": "day-first", "month-first": "month-first"}
# Any other field is shown by its own name.
_FIELD_NAMES = {
    "price": "Price that shoppers pay",
    "sku": "SKU",
    "visible": "Shown to shoppers",
    "color": "Colour",
    "compare_at_price": "Former price",
    "url": "Link",
    "image_url": "Link to a picture",
    "order_id": "Order number",
    "created_at": "Date",
    "unit_price": "Price of one",
    "amount": "Total of the row",
    "cost": "Your cost, which shoppers never see",
    "sale_price": "Reduced price",
    "total": "Total of the order",
    "promo_code": "Discount code",
    "payment_method": "Payment method",
    "unit_cost": "Your cost of one",
    "customer": "Customer's email or ID",
}
_SERVICE_FIELD_NAMES = {
    "price": "Price that clients pay",
    "visible": "Shown to clients",
    "id": "Your own ID for it",
    "summary": "Description",
    "booking_url": "Link for booking",
    "inputs": "What to bring",
    "exclusions": "What is not included",
}


async def upload(view: View) -> Response:
    view.shop.jobs.refuse_if_running()
    view.shop.pending, notes = None, Notes()
    dropped = [each for each in view.form.getlist("files") if isinstance(each, UploadFile) and each.filename]
    times = view.sent("modified").split(",")[: len(dropped)]
    files = [
        SourceFile(shorten(clean_line(each.filename or ""), 120), await each.read(), _modified_at(time))
        for each, time in zip_longest(dropped, times if dropped else (), fillvalue="")
        if isinstance(each, UploadFile)
    ]
    try:
        if not files:
            raise CounterhandError("Choose a file first.")
        view.shop.pending = PendingUpload(await run_in_threadpool(sort_uploads, files, notes), notes.render())
    except CounterhandError as error:
        return await overview(view, explain(error))
    asyncio.get_running_loop().call_later(KEPT_SECONDS, _forget, view.shop, view.shop.pending.id)
    return see("/setup/confirm")


def _modified_at(milliseconds: object) -> datetime:
    """The browser tells when the file was saved, which is when its data was true."""
    now, text = utc_now().replace(microsecond=0), str(milliseconds)
    is_time = text.isascii() and text.isdecimal() and 12 <= len(text) <= 13
    return min(datetime.fromtimestamp(int(text) // 1000, UTC), now) if is_time else now


def _forget(shop: Shop, upload_id: str) -> None:
    if shop.pending and shop.pending.id == upload_id:
        shop.pending = None


async def discard(view: View) -> Response:
    view.shop.pending = None
    return see("/setup")


async def confirm(view: View, problem: str = "") -> Response:
    shop = view.shop
    if shop.jobs.running or not (pending := shop.pending):
        return see("/job" if shop.jobs.running else "/setup")
    workbook = next((each for each in pending.files if each.tabs), None)
    tabs = workbook.tabs if workbook else []
    tab = next((each for each in (view.asked("tab"), pending.choices.get("tab")) if each in tabs), "")
    sheet = _sheet(pending, tab)
    known = known_choices(shop.home, await run_in_threadpool(sheet_key, sheet)) if sheet else {}
    choices = pending.choices or known
    kind = _KINDS.get(view.asked("kind") or choices.get("kind", ""))
    as_table = kind if kind and kind != "pages" else "products"
    preview = await run_in_threadpool(preview_sheet, sheet, as_table) if sheet else None
    roles = {kind if each.role == "sheet" else each.role for each in pending.files}
    return view.page(
        "confirm.html",
        400 if problem else 200,
        problem=problem,
        pending=pending,
        choices=choices if choices.get("kind", "") == (kind or "") else {},
        is_remembered=bool(known) and choices is known and known.get("kind") == kind,
        details=details(view, pending.choices),
        sheet=sheet,
        kind=kind,
        kinds={
            name: text
            for name, text in _KIND_NAMES.items()
            if name != kind and (name != "pages" or (sheet and may_be_a_page(sheet)))
        },
        tabs=tabs,
        tab=tab,
        preview=preview,
        headers={header: shorten(header, 60) for header in preview.headers} if preview else {},
        field_names=_FIELD_NAMES | (_SERVICE_FIELD_NAMES if kind == "services" else {}),
        has_earlier_orders="orders" in roles and has_orders(shop.home),
        replaced=[name for name in ("products", "services") if name in roles & shop.served],
        synced=[
            name
            for name in ("products", "services")
            if name in roles and getattr(shop.settings.sources, name)
        ],
    )


def _sheet(pending: PendingUpload, tab: str) -> SourceFile | None:
    """Return the first file in no known format. Any others must have the same columns."""
    sheets = (each for each in pending.files if each.role == "sheet")
    return next((replace(each.file, tab=tab) if tab in each.tabs else each.file for each in sheets), None)


def _outlet(written: str) -> str:
    try:
        return outlet_name(written)
    except ValueError as error:
        raise CounterhandError(f"Choose another name: {error}.") from None


async def begin(view: View) -> Response:
    shop = view.shop
    shop.jobs.refuse_if_running()
    if not (pending := shop.pending) or pending.id != view.sent("upload"):
        return await overview(view, "Those files are no longer here. Drop them again.")
    choices = pending.choices = {name: view.sent(name) for name in view.form}
    try:
        sources, shop_details = await run_in_threadpool(_sources, view, pending), sent_details(view)
    except CounterhandError as error:
        return await confirm(view, explain(error))
    if not sources:
        return await discard(view)
    sheet = _sheet(pending, view.sent("tab"))
    key = await run_in_threadpool(sheet_key, sheet) if sheet else ""

    def on_end(job: Job) -> None:
        """After a failure or a question the files wait on, so that the owner can try again."""
        is_done = not (job.is_cancelled or job.has_failed or job.awaits_consent)
        if is_done and key:
            remember(shop.home, key, choices)
        if is_done or job.is_cancelled:
            _forget(shop, pending.id)

    await shop.start(
        Job("Importing", "setup", is_of_upload=True),
        partial(import_files, sources, shop_details, pending.notes),
        on_end,
    )
    return see("/job")


def _sources(view: View, pending: PendingUpload) -> dict[Imported, Source]:
    """Once the owner has been asked about a loss, the form comes again with their answer."""
    kind = _KINDS.get(view.sent("kind"), "products")
    columns = {
        name.removeprefix("column_"): header
        for name, header in pending.choices.items()
        if name.startswith("column_") and header
    }
    if not columns and kind != "pages" and _sheet(pending, ""):
        raise CounterhandError("Choose which column holds what.")
    columns |= {"visible": ""} if view.sent("publish_all") else {}
    options = Source(
        "the dropped files",
        decimal_mark=_DECIMAL_MARKS.get(view.sent("decimal")),
        date_order=_DATE_ORDERS.get(view.sent("dates")),
        locations=view.sent_lines("locations"),
        tabs=view.sent_lines("tab"),
        outlet=_outlet(view.sent("outlet")),
        # Only a clear choice replaces orders that may not be exported again.
        adds=has_orders(view.shop.home) and view.sent("orders") != "replace",
    )
    return {
        name: replace(source, refuses_loss=not view.sent(f"may_lose_{name}"))
        for name, source in upload_sources(pending.files, options, kind, columns).items()
        if not view.sent(f"keep_{name}")
    }
