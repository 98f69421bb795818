"""The page at `/`, which tells a shopper how to add the shop to their assistant."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from counterhand.serve.http.pages import html_page
from counterhand.serve.http.site import Site
from counterhand.settings.loading import Settings
from counterhand.shoppers.mail.templates import MessageTemplates


def front_page_route(site: Site, settings: Settings, templates: MessageTemplates) -> Route:
    auth, is_storefront = settings.auth, site.server == "storefront"
    html = templates.render(
        "front.html",
        {
            "server": site.server,
            "address": site.resource,
            "shop_url": settings.shop.url,
            "has_sign_in": auth.has_sign_in,
            "signs_in_by_code": auth.builtin,
            "shows_orders": is_storefront and auth.has_sign_in and settings.shoppers.order_status,
            "unsubscribe_url": None,
        },
    )

    async def front_page(_: Request) -> Response:
        return html_page(html)

    return Route("/", front_page)
