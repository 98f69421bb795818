"""Orders from a database or a folder of tables, in the reference schema or through a mapping."""

from counterhand.ingest.formats.reference_schema import COLUMNS, EVENT_LOG_DAYS
from counterhand.ingest.orders.staging import EMAIL_KEY, SourceInfo, Staging
from counterhand.ingest.sources.database import demo_checksum
from counterhand.ingest.sources.database.connection import QueryError
from counterhand.ingest.sources.database.reader import SourceDatabase
from counterhand.settings.loading import Settings
from counterhand.snapshots.orders.model import DataLabel


def stage_database(database: SourceDatabase, staging: Staging, settings: Settings) -> SourceInfo:
    shop = settings.shop
    database.check_for_orders()
    for done, table in enumerate(COLUMNS):
        database.context.progress("Reading", done, len(COLUMNS))
        if found := database.read(table):
            staging.add(table, *found)
        elif table == "orders":
            raise database.missing_table_error(table)
    hints = []
    try:
        # Last, because a failed query ends PostgreSQL's transaction.
        if buyers := database.read_buyers():
            staging.add_to_orders(*buyers)
        elif settings.shoppers.order_status and (emails := database.read_emails()):
            staging.add_to_orders(["id", EMAIL_KEY], emails)
    except QueryError as error:
        what = "mapping's buyers query" if database.mapping else "customers table"
        hints.append(f"The {what} is left out, because it failed: {error}.")
    mapping = database.mapping
    may_be_local = mapping and not mapping.timezone and shop.timezone != "UTC"
    zone_warning = (
        "The mapping has no timezone, so times without an offset were read as UTC. "
        f'Add timezone = "UTC" or timezone = "{shop.timezone}" to it.'
    )
    return SourceInfo(
        name=database.connection.name,
        format="mapped database" if mapping else "shop database",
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
