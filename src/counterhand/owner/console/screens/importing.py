"""Set up: taking dropped files, and confirming their import."""

import asyncio
from contextlib import suppress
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
from counterhand.ingest.pipeline.uploads import preview_sheet, sort_uploads, upload_sources
from counterhand.ingest.sources.spreadsheet.columns import Kind
from counterhand.owner.console import tasks
from counterhand.owner.console.jobs import Job
from counterhand.owner.console.pending import KEPT_SECONDS, PendingUpload
from counterhand.owner.console.screens import setup
from counterhand.owner.console.screens.shop_details import FIELDS, details, save_details
from counterhand.owner.console.shop import Shop
from counterhand.owner.console.view import View, see
from counterhand.settings.fields import outlet_name
from counterhand.settings.writing import set_shop_details
from counterhand.snapshots.catalog.storage import CATALOG
from counterhand.snapshots.orders.storage import ORDERS

_KINDS: dict[str, Kind] = {"products": "products", "orders": "orders"}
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
        return await setup.overview(view, explain(error))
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
    kind = _KINDS.get(view.asked("kind") or pending.choices.get("kind", ""))
    sheet = next((each.file for each in pending.files if each.role == "sheet"), None)
    workbook = next((each for each in pending.files if each.tabs), None)
    tabs = workbook.tabs if workbook else []
    tab = next((each for each in (view.asked("tab"), pending.choices.get("tab")) if each in tabs), "")
    if sheet and workbook and sheet is workbook.file:
        sheet = replace(sheet, tab=tab)
    preview = await run_in_threadpool(preview_sheet, sheet, kind or "products") if sheet else None
    roles = {kind if each.role == "sheet" else each.role for each in pending.files}
    return view.page(
        "confirm.html",
        400 if problem else 200,
        problem=problem,
        pending=pending,
        choices=pending.choices if pending.choices.get("kind", "") == (kind or "") else {},
        details=details(view, pending.choices),
        sheet=sheet,
        kind=kind,
        tabs=tabs,
        tab=tab,
        preview=preview,
        headers={header: shorten(header, 60) for header in preview.headers} if preview else {},
        field_names=_FIELD_NAMES,
        has_earlier_orders="orders" in roles and has_orders(shop.home),
        has_earlier_products="products" in roles and shop.has(CATALOG),
    )


def _outlet(written: str) -> str:
    try:
        return outlet_name(written)
    except ValueError as error:
        raise CounterhandError(f"Choose another name: {error}.") from None


async def begin(view: View) -> Response:
    shop = view.shop
    shop.jobs.refuse_if_running()
    if not (pending := shop.pending) or pending.id != view.sent("upload"):
        return await setup.overview(view, "Those files are no longer here. Drop them again.")
    pending.choices = {name: view.sent(name) for name in view.form}
    columns = {
        name.removeprefix("column_"): header
        for name, header in pending.choices.items()
        if name.startswith("column_") and header
    }
    options = Source(
        "the dropped files",
        decimal_mark=_DECIMAL_MARKS.get(view.sent("decimal")),
        date_order=_DATE_ORDERS.get(view.sent("dates")),
        locations=list(filter(None, map(str.strip, view.sent("locations").splitlines()))),
        tabs=list(filter(None, [view.sent("tab")])),
        # Only a clear choice replaces orders that may not be exported again.
        adds=has_orders(shop.home) and view.sent("orders") != "replace",
    )
    earlier, had_data = (
        shop.settings.shop.model_dump(include=set(FIELDS)),
        shop.has(ORDERS) or shop.has(CATALOG),
    )
    try:
        if not columns and any(each.role == "sheet" for each in pending.files):
            raise CounterhandError("Choose which column holds what.")
        columns |= {"visible": ""} if view.sent("publish_all") else {}
        kind = _KINDS.get(view.sent("kind"), "products")
        options = replace(options, outlet=_outlet(view.sent("outlet")))
        sources = await run_in_threadpool(upload_sources, pending.files, options, kind, columns)
        save_details(view)
    except CounterhandError as error:
        return await confirm(view, explain(error))
    changed = {
        name: value for name, value in earlier.items() if value not in ("", getattr(shop.settings.shop, name))
    }

    def on_end(job: Job) -> None:
        """After a failure the files wait on, so that the owner can change a choice and try again."""
        if job.is_cancelled or not job.has_failed:
            _forget(shop, pending.id)
        if had_data and changed and not any(outcome.tone == "good" for outcome in job.outcomes):
            # Another zone would move the days of the orders that are still served.
            with suppress(CounterhandError, OSError):
                set_shop_details(shop.home, changed)

    shop.jobs.start("Importing", "setup", partial(tasks.import_files, sources, pending.notes), on_end)
    return see("/job")
