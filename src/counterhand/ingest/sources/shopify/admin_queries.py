"""Every query that is sent to Shopify. Each asks only for what is kept, or is needed to work that out."""

API_VERSION = "2026-10"

_PAGE = "pageInfo { hasNextPage endCursor }"
_MONEY = "{ shopMoney { amount } }"
_PICTURE = "preview { image { url } }"

_LEVEL = 'location { isActive fulfillsOnlineOrders } quantities(names: ["available"]) { name quantity }'
_VARIANT = f"""
    id sku barcode price compareAtPrice availableForSale inventoryPolicy
    inventoryQuantity sellableOnlineQuantity
    selectedOptions {{ name value }}
    media(first: 1) {{ nodes {{ {_PICTURE} }} }}
    inventoryItem {{
        id tracked unitCost {{ amount }}
        inventoryLevels(first: 5) @include(if: $withLocations) {{ nodes {{ {_LEVEL} }} {_PAGE} }}
    }}
"""
_PRODUCT = f"""
    id title handle vendor productType tags descriptionHtml status onlineStoreUrl publishedAt createdAt
    category {{ fullName }}
    featuredMedia {{ {_PICTURE} }}
    variants(first: 20) {{ nodes {{ {_VARIANT} }} {_PAGE} }}
"""
_LINE = f"""
    id name sku quantity requiresShipping isGiftCard variant @include(if: $withProducts) {{ id }}
    originalUnitPriceSet {_MONEY} totalDiscountSet {_MONEY}
    discountAllocations {{ allocatedAmountSet {_MONEY} }}
"""
_REFUND_LINE = f"quantity lineItem {{ id }} subtotalSet {_MONEY} totalTaxSet {_MONEY}"
_REFUND_SHIPPING = f"subtotalAmountSet {_MONEY} taxAmountSet {_MONEY}"
# The email, the phone or the customer's ID is hashed as it is read, to tell returning customers.
_ORDER = f"""
    id name updatedAt processedAt cancelledAt cancelReason test sourceName currencyCode taxesIncluded
    displayFinancialStatus displayFulfillmentStatus discountCodes email phone
    customer @include(if: $withCustomers) {{ id }} taxLines {{ rate }}
    shippingAddress {{ countryCodeV2 provinceCode }} billingAddress {{ countryCodeV2 provinceCode }}
    totalPriceSet {_MONEY} totalDiscountsSet {_MONEY} totalTaxSet {_MONEY}
    totalRefundedSet {_MONEY} totalOutstandingSet {_MONEY}
    shippingLine {{ title originalPriceSet {_MONEY} discountedPriceSet {_MONEY} }}
    lineItems(first: 20) {{ nodes {{ {_LINE} }} {_PAGE} }}
    transactions {{
        kind status gateway processedAt amountSet {_MONEY} fees {{ amount {{ amount currencyCode }} }}
    }}
    refunds {{
        id totalRefundedSet {_MONEY}
        refundLineItems(first: 10) {{ nodes {{ {_REFUND_LINE} }} {_PAGE} }}
        refundShippingLines(first: 2) {{ nodes {{ {_REFUND_SHIPPING} }} {_PAGE} }}
    }}
    fulfillments {{
        status createdAt deliveredAt trackingInfo(first: 5) {{ company number @include(if: $withTracking) }}
        events(first: 1, sortKey: HAPPENED_AT, reverse: true) {{ nodes {{ status happenedAt }} }}
    }}
"""
# Asking for what the app has no scope for fails the whole query.
_WITH_LOCATIONS = ", $withLocations: Boolean!"
_WITH_PRODUCTS = ", $withProducts: Boolean!"
# Tracking numbers are asked for only if shoppers are shown their own orders.
_OF_ORDERS = f"{_WITH_PRODUCTS}, $withCustomers: Boolean!, $withTracking: Boolean!"


def _list(name: str, field: str, selection: str, variables: str = "") -> str:
    return f"""query {name}($first: Int!, $after: String, $query: String{variables}) {{
        {field}(first: $first, after: $after, query: $query, sortKey: ID) {{
            nodes {{ {selection} }} {_PAGE}
        }}
    }}"""


def _by_id(kind: str, selection: str, variables: str = "") -> str:
    return (
        f"query {kind}sById($ids: [ID!]!{variables}) "
        f"{{ nodes(ids: $ids) {{ ... on {kind} {{ {selection} }} }} }}"
    )


def _more(kind: str, field: str, selection: str, variables: str = "") -> str:
    return f"""query More{field[0].upper()}{field[1:]}($id: ID!, $first: Int!, $after: String{variables}) {{
        node(id: $id) {{
            ... on {kind} {{ {field}(first: $first, after: $after) {{ nodes {{ {selection} }} {_PAGE} }} }}
        }}
    }}"""


SHOP = """query Shop {
    shop { name currencyCode ianaTimezone primaryDomain { url } shopAddress { countryCodeV2 } }
    currentAppInstallation { accessScopes { handle } }
}"""

ADDRESSES = _list("Addresses", "products", "onlineStoreUrl")
PRODUCTS = _list("Products", "products", _PRODUCT, _WITH_LOCATIONS)
PRODUCTS_BY_ID = _by_id("Product", _PRODUCT, _WITH_LOCATIONS)
VARIANT_IDS = _list("VariantIds", "productVariants", "id")
MORE_VARIANTS = _more("Product", "variants", _VARIANT, _WITH_LOCATIONS)
MORE_LEVELS = _more("InventoryItem", "inventoryLevels", _LEVEL)

# A product's own date need not change with a variant, a cost or a stock level, so each is asked about.
_PRODUCT_OF_ITEM = "variants(first: 1) { nodes { product { id } } }"
PRODUCT_CHANGES = f"""query ProductChanges(
    $first: Int!, $updated: String!, $deleted: String!{_WITH_LOCATIONS}
) {{
    products(first: $first, query: $updated) {{ nodes {{ id }} {_PAGE} }}
    productVariants(first: $first, query: $updated) {{ nodes {{ product {{ id }} }} {_PAGE} }}
    inventoryItems(first: $first, query: $updated) {{ nodes {{ {_PRODUCT_OF_ITEM} }} {_PAGE} }}
    locations(first: 50, includeLegacy: true) @include(if: $withLocations) {{
        nodes {{
            inventoryLevels(first: $first, query: $updated) {{
                nodes {{ item {{ {_PRODUCT_OF_ITEM} }} }} {_PAGE}
            }}
        }}
        {_PAGE}
    }}
    events(first: $first, query: $deleted) {{ nodes {{ ... on BasicEvent {{ subjectId }} }} {_PAGE} }}
}}"""

ORDERS = _list("Orders", "orders", _ORDER, _OF_ORDERS)
ORDERS_BY_ID = _by_id("Order", _ORDER, _OF_ORDERS)
ORDER_VERSIONS = _list("OrderVersions", "orders", "id updatedAt")
MORE_LINES = _more("Order", "lineItems", _LINE, _WITH_PRODUCTS)
MORE_REFUND_LINES = _more("Refund", "refundLineItems", _REFUND_LINE)
MORE_REFUND_SHIPPING = _more("Refund", "refundShippingLines", _REFUND_SHIPPING)
POLICIES = "query Policies { shop { shopPolicies { type title body } } }"
STORE_PAGES = f"""query Pages($first: Int!, $after: String) {{
    pages(first: $first, after: $after) {{
        nodes {{ handle title body isPublished metafield(namespace: "seo", key: "hidden") {{ value }} }}
        {_PAGE}
    }}
}}"""
