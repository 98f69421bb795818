"""Copying every table from one shoppers' database to another, of either kind."""

from sqlalchemy import delete, exists, select

from counterhand.shoppers.database import ShopperDatabase
from counterhand.shoppers.tables import alerts, clients, grants, metadata, outbox, shoppers, unsubscribed

_BATCH = 1000


def copy_database(source: ShopperDatabase, target: ShopperDatabase) -> dict[str, int]:
    """Replace the target's rows with one moment of the source's, all or none. Return the counts by table."""
    counts = dict.fromkeys(metadata.tables, 0)
    with source.consistent_read() as reading, target.transaction() as writing:
        for table in reversed(metadata.sorted_tables):
            writing.execute(delete(table))
        for table in metadata.sorted_tables:
            for rows in (
                reading.execute(select(table).execution_options(yield_per=_BATCH)).mappings().partitions()
            ):
                writing.execute(table.insert(), list(map(dict, rows)))
                counts[table.name] += len(rows)
        target.continue_numbering(writing, alerts.c.number)
    target.truncate_wal()
    return counts


def has_shoppers(database: ShopperDatabase) -> bool:
    """A signing key alone, which a server makes as it starts, is nothing to lose."""
    with database.consistent_read() as connection:
        return any(
            connection.scalar(select(exists().select_from(table)))
            for table in (shoppers, unsubscribed, outbox, clients, grants)
        )
