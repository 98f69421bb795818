"""Orders from a database or a folder of tables, in the reference schema or through a mapping."""

from counterhand.ingest.formats.reference_schema import COLUMNS, CONTACT_COLUMNS, EVENT_LOG_DAYS
from counterhand.ingest.orders.staging import SourceInfo, Staging
from counterhand.ingest.sources.database import demo_checksum
from counterhand.ingest.sources.database.connection import QueryError
from counterhand.ingest.sources.database.mapping import BUYERS, CONTACTS
from counterhand.ingest.sources.database.reader import SourceDatabase
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import DataLabel


def stage_database(database: SourceDatabase, staging: Staging, settings: Settings) -> SourceInfo:
    shop = settings.shop
    database.check("refuse_orders_if")
    for done, table in enumerate(COLUMNS):
        database.context.progress("Reading", done, len(COLUMNS))
        if found := database.read(table):
            staging.add(table, *found)
        elif table == "orders":
            raise database.missing_table_error(table)
    hints = _stage_buyers(database, staging)
    mapping = database.mapping
    may_be_local = mapping and not mapping.timezone and shop.timezone != "UTC"
    zone_warning = (
        "The mapping has no timezone, so times without an offset were read as UTC. "
        f'Add timezone = "UTC" or timezone = "{shop.timezone}" to it.'
    )
    return SourceInfo(
        name=database.connection.name,
        format="mapped database" if mapping else "shop database",
        outlet=(mapping and mapping.outlet) or "database",
        is_shops_own=True,
        data_as_of=database.connection.data_as_of,
        context=database.context,
        zone_warning=zone_warning if may_be_local else "",
        records_refunds=(not mapping or mapping.records_refunds) and "payments" in staging.given,
        event_log_days=None if mapping or "events" not in staging.given else EVENT_LOG_DAYS,
        has_file_per_table=database.is_folder,
        repeats_whole_orders=not mapping,
        uses_listed_costs=False,
        label=_label(database),
        hints=hints,
    )


def _stage_buyers(database: SourceDatabase, staging: Staging) -> list[str]:
    """Return hints about what failed. Call this last: a failed query ends PostgreSQL's transaction."""
    what = "customers table"
    try:
        if not database.mapping and (contacts := database.read_contacts()):
            staging.add_to_orders(("id", *CONTACT_COLUMNS), contacts)
        for query in (BUYERS, CONTACTS) if database.mapping else ():
            what = f"mapping's {query} query"
            if found := database.read_more_of_orders(query):
                staging.add_to_orders(*found)
    except QueryError as error:
        return [f"The {what} is left out, because it failed: {error}."]
    return []


def _label(database: SourceDatabase) -> DataLabel:
    # A mapping can return anything, whatever the database holds.
    if database.mapping or not demo_checksum.has_checksum(database.connection):
        return "private"
    if demo_checksum.checksum_matches(database.connection):
        return "demo"
    database.context.notes.about_file(
        f"{database.connection.name} has changed since `generate --demo` made it, so its snapshot is private."
    )
    return "private"
