"""Each address of the console, and what answers it."""

from collections.abc import Awaitable, Callable

from starlette.responses import Response

from counterhand.owner.console.access import UPLOAD_PATH
from counterhand.owner.console.screens import (
    ask,
    customers,
    health,
    home,
    job,
    order,
    orders,
    problems,
    services,
    settings,
    stock,
    storefront,
)
from counterhand.owner.console.screens.sales import accountant, why
from counterhand.owner.console.screens.sales import overview as sales
from counterhand.owner.console.screens.setup import importing, names
from counterhand.owner.console.screens.setup import overview as setup
from counterhand.owner.console.view import View

Handler = Callable[[View], Awaitable[Response]]

# By the screen that the menu marks.
ROUTES: dict[str, dict[str, Handler]] = {
    "home": {"GET /": home.start, "GET /home": home.overview},
    "sales": {
        "GET /sales": sales.overview,
        "GET /sales/why": why.explain,
        "GET /sales/accountant": accountant.overview,
        "GET /sales/values": sales.values,
        "GET /sales/{name}": sales.grouped,
    },
    "orders": {"GET /orders": orders.overview, "GET /order": order.order},
    "problems": {"GET /problems": problems.overview, "GET /problems/{cause}": problems.of_cause},
    "customers": {"GET /customers": customers.overview},
    "stock": {"GET /stock": stock.overview, "GET /stock/{name}": stock.of_view},
    "storefront": {
        "GET /storefront": storefront.search,
        "GET /storefront/product": storefront.product,
        "GET /storefront/cards": storefront.cards,
        "POST /storefront/call": storefront.call_for_cards,
        "POST /storefront/connect": storefront.connect,
        "GET /storefront/services": services.search,
        "GET /storefront/service": services.service,
        "GET /storefront/pages": services.search_pages,
    },
    "ask": {"GET /ask": ask.answer, "POST /ask": ask.ask},
    "setup": {
        "GET /setup": setup.overview,
        "POST /setup/details": setup.save,
        "POST /setup/link": setup.link,
        "POST /setup/unlink": setup.unlink,
        "POST /setup/undo": setup.undo,
        "POST /setup/remove-import": setup.remove_import,
        "POST /setup/remove-list": setup.remove_list,
        "POST /setup/remove-page": setup.remove_page,
        "POST /setup/addresses": setup.follow_addresses,
        f"POST {UPLOAD_PATH}": importing.upload,
        "GET /setup/confirm": importing.confirm,
        "POST /setup/confirm": importing.begin,
        "POST /setup/discard": importing.discard,
        "GET /setup/names": names.overview,
        "POST /setup/channels": names.name_channels,
        "POST /setup/join": names.join_products,
        "POST /setup/part": names.part_products,
        "GET /job": job.follow,
        "POST /job/cancel": job.cancel,
    },
    "settings": {
        "GET /settings": settings.overview,
        "POST /settings": settings.save,
        "POST /settings/tags": settings.keep_tags_private,
    },
    "health": {
        "GET /health": health.overview,
        "GET /health/assistants": health.assistants,
        "POST /health/sync": health.sync,
        "POST /health/verify": health.verify,
        "POST /health/backup": health.backup,
    },
}
# These screens show how to begin, unless the home has one of these kinds of data.
NEEDS = {
    **{screen: {"orders"} for screen in ("sales", "orders", "problems", "customers", "ask")},
    "stock": {"orders", "products"},
    "storefront": {"products", "services", "pages"},
}
