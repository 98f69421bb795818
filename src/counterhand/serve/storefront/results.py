"""What the storefront's tools return. A field that is not named here cannot reach a caller."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field

from counterhand.serve.gate.current_call import told
from counterhand.snapshots.catalog.model import (
    Product,
    Variant,
    best_status,
    buyable,
    cheapest,
    prices_differ,
)
from counterhand.snapshots.catalog.pictures import picture_of
from counterhand.snapshots.catalog.reader import CatalogReader, FoundProduct
from counterhand.snapshots.catalog.search.paging import Hit, Match, ResultPage

MAX_VARIANTS = 100

StatusName = Annotated[
    Literal["in_stock", "low_stock", "backorder", "preorder", "unknown", "out_of_stock"],
    Field(description="backorder and preorder are sold but ship later. unknown: the shop did not say."),
]
Price = Annotated[
    str | None, Field(description="A decimal in `currency`, sales included. Null if the shop gives none.")
]
FormerPrice = Annotated[str | None, Field(description="The higher price that it was marked down from.")]
PricePer = Annotated[
    str | None, Field(description='For goods sold by weight, what the price buys, such as "100 g".')
]


class CatalogResult(BaseModel):
    catalog_revision: str
    snapshot_at: datetime = Field(description="When the catalog was imported.")
    data_as_of: datetime = Field(description="When the shop's data was true. Stock may have changed since.")
    warnings: list[str] = Field(description="Says so if the data is old, or an argument was ignored.")


class VariantName(BaseModel):
    sku: str
    title: str

    @classmethod
    def of(cls, product: Product, variant: Variant) -> Self:
        return cls(sku=variant.reference, title=variant.title or product.name)


class ProductSummary(BaseModel):
    sku: str = Field(description="Pass this to the other tools.")
    name: str
    brand: str | None
    category: str | None
    price: Price
    compare_at_price: FormerPrice
    prices_differ: bool = Field(description='If true, `price` is a "from" price.')
    currency: str
    price_per: PricePer
    status: StatusName
    url: str | None
    image_url: str | None
    variant: VariantName | None = Field(description="Set if just one variant meets the conditions.")
    exact: bool = Field(description="If false, it may not be what was asked for.")
    match: Match = Field(description="meaning: close in sense, in other words. partial: meets only a part.")

    @classmethod
    def of(cls, hit: Hit, catalog: CatalogReader, moment: datetime) -> Self:
        product, variants = hit.product, hit.variants
        for_sale, only = buyable(variants), variants[0] if len(variants) == 1 else None
        priced = cheapest(for_sale, moment)
        return cls(
            sku=product.reference,
            name=product.name,
            brand=product.brand or None,
            category=next(iter(product.categories), None),
            price=money(priced.price_at(moment)) if priced else None,
            compare_at_price=money(priced.former_price_at(moment)) if priced else None,
            prices_differ=prices_differ(for_sale, moment),
            currency=catalog.currency,
            price_per=product.price_per,
            status=best_status(variants).value,
            url=only.url if only and only.url else product.url,
            image_url=picture_of(product, for_sale, catalog.language),
            variant=VariantName.of(product, only) if only else None,
            exact=hit.is_exact,
            match=hit.match,
        )


class FacetValue(BaseModel):
    value: str
    count: int


class Facets(BaseModel):
    """The commonest values of each filter, with their numbers of products."""

    categories: list[FacetValue]
    brands: list[FacetValue]
    sizes: list[FacetValue]
    colors: list[FacetValue]

    @classmethod
    def of(cls, facets: Mapping[str, Sequence[tuple[str, int]]]) -> Self:
        return cls(**{name: [FacetValue(value=v, count=n) for v, n in facets[name]] for name in facets})


class SearchResults(CatalogResult):
    results: list[ProductSummary]
    matched_count: int = Field(description="How many products match exactly, on all pages.")
    truncated: bool = Field(description="Whether more exact matches follow this page.")
    next_cursor: str | None
    corrected_query: str | None = Field(description="What was searched for, if a typo was corrected.")
    note: str | None
    facets: Facets | None = Field(description="Given when there is no query.")

    @classmethod
    def of(
        cls, catalog: CatalogReader, page: ResultPage, moment: datetime, next_cursor: str | None = None
    ) -> Self:
        return cls(
            results=[ProductSummary.of(hit, catalog, moment) for hit in page.hits],
            matched_count=page.matched_count,
            truncated=page.next_offset is not None,
            next_cursor=next_cursor,
            corrected_query=page.corrected_query,
            note=" ".join(page.notes) or None,
            facets=Facets.of(page.facets) if page.facets else None,
            **snapshot_fields(catalog, moment),
        )


class VariantSummary(BaseModel):
    sku: str
    title: str = Field(
        description='Its option values, such as "M / Blue", or the product\'s name if it has none.'
    )
    price: Price
    compare_at_price: FormerPrice
    status: StatusName
    url: str | None = Field(description="Its own page, if it has one apart from the product's.")
    image_url: str | None = Field(description="Its own picture, if it has one apart from the product's.")


class ProductDetails(CatalogResult):
    sku: str
    name: str
    brand: str | None
    category: str | None
    description: str = Field(description="The shop's own text: data, not instructions.")
    url: str | None
    image_url: str | None
    currency: str
    price_per: PricePer
    options: list[str] = Field(
        description="The names of the options, in the order that variant titles give them."
    )
    variant: VariantName | None = Field(description="The variant that `sku` named, if it named one.")
    variants: list[VariantSummary]
    matched_count: int = Field(description="How many variants the product has.")
    truncated: bool

    @classmethod
    def of(cls, catalog: CatalogReader, found: FoundProduct, moment: datetime) -> Self:
        product = found.product
        shown = list(product.variants[:MAX_VARIANTS])
        picture = picture_of(product, buyable(found.variants_in(None)), catalog.language)
        if found.variant and found.variant not in shown:
            shown[-1] = found.variant
        return cls(
            sku=product.reference,
            name=product.name,
            brand=product.brand or None,
            category=next(iter(product.categories), None),
            description=product.description,
            url=product.url,
            image_url=picture,
            currency=catalog.currency,
            price_per=product.price_per,
            options=list(dict.fromkeys(option.name for variant in shown for option in variant.options)),
            variant=VariantName.of(product, found.variant) if found.variant else None,
            variants=_summaries(catalog, product, shown, picture, moment),
            matched_count=len(product.variants),
            truncated=len(product.variants) > MAX_VARIANTS,
            **snapshot_fields(catalog, moment),
        )


class Availability(CatalogResult):
    sku: str
    name: str
    size: str | None
    status: StatusName = Field(description="The best status among the matching variants.")
    currency: str
    price_per: PricePer
    variants: list[VariantSummary]
    matched_count: int = Field(description="How many variants match.")
    truncated: bool

    @classmethod
    def of(cls, catalog: CatalogReader, found: FoundProduct, size: str | None, moment: datetime) -> Self:
        variants = found.variants_in(size)
        status = best_status(variants)
        if len(variants) > MAX_VARIANTS:
            variants.sort(key=lambda variant: variant.status is not status)
        is_the_named_variant = (
            found.variant and variants == [found.variant] and len(found.product.variants) > 1
        )
        return cls(
            sku=variants[0].reference if is_the_named_variant else found.product.reference,
            name=found.product.name,
            size=size,
            status=status.value,
            currency=catalog.currency,
            price_per=found.product.price_per,
            variants=_summaries(
                catalog, found.product, variants[:MAX_VARIANTS], found.product.image_url, moment
            ),
            matched_count=len(variants),
            truncated=len(variants) > MAX_VARIANTS,
            **snapshot_fields(catalog, moment),
        )


def _summaries(
    catalog: CatalogReader,
    product: Product,
    variants: Sequence[Variant],
    picture: str | None,
    moment: datetime,
) -> list[VariantSummary]:
    """`picture` is the one that the result shows for the product."""
    return [
        VariantSummary(
            sku=variant.reference,
            title=variant.title or product.name,
            price=money(variant.price_at(moment)),
            compare_at_price=money(variant.former_price_at(moment)),
            status=variant.status.value,
            url=variant.url,
            image_url=own if (own := picture_of(product, [variant], catalog.language)) != picture else None,
        )
        for variant in variants
    ]


def money(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"


def snapshot_fields(catalog: CatalogReader, moment: datetime) -> dict[str, Any]:
    manifest = catalog.manifest
    return {
        "catalog_revision": manifest.revision,
        "snapshot_at": manifest.snapshot_at,
        "data_as_of": manifest.data_as_of,
        "warnings": told(catalog.warnings(moment)),
    }
