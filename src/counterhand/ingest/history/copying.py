"""Copying a history for a backup, comparing it with a backup's, and taking another history's imports."""

from dataclasses import replace
from itertools import groupby
from pathlib import Path

from msgspec import structs

from counterhand.core.parallel import batched
from counterhand.ingest.history.erasing import erase_forgotten
from counterhand.ingest.history.file import new_draft
from counterhand.ingest.history.store import History, held_copies
from counterhand.ingest.orders.records import StoredOrder

# Another shop may have the same IDs, so an order is told by its time too.
_ORDER = "key, coalesce(day, time), instr(record, CAST('\"payments\":' AS BLOB)) > 0"


def copy_imports_in_use(path: Path, copy: Path) -> None:
    """Write a copy of the history without what is kept only for `import undo`. Raises if it is damaged."""
    with new_draft(copy.parent, path) as draft:
        history = History(draft.database)
        history.contents.before = history.contents.fullest = None
        history.finish()
        draft.save_as(copy)


def count_missing(saved: History, history: History | None) -> int:
    """Return how many orders of an earlier backup the history lacks, or has without their payments."""
    # What a live shop has deleted since then is not missing.
    current = {(each.number, each.at): each.last_step for each in history.imports} if history else {}
    others = [
        each.number for each in saved.imports if current.get((each.number, each.at), -1) < each.last_step
    ]
    if not others:
        return 0
    database = saved.database
    database.execute("CREATE TEMP TABLE present (key TEXT, time, has_payments INTEGER)")
    if history:
        database.executemany(
            "INSERT INTO present VALUES (?, ?, ?)", history.select(history.parts_of(), _ORDER)
        )
    query = f"""
        SELECT count(DISTINCT key) FROM (
            {held_copies(saved.parts_of(others), _ORDER)}
            EXCEPT SELECT * FROM present EXCEPT SELECT key, time, FALSE FROM present
        )
    """
    return int(database.execute(query).fetchone()[0])


def take_imports(history: History, other: History) -> list[int]:
    """Copy the imports that `other` has in use, and return their new numbers. They are not put in use."""
    contents, numbers = history.contents, []
    contents.step = max(contents.step, other.contents.step)
    for theirs in other.imports:
        contents.last_import += 1
        own = contents.imports[contents.last_import] = structs.replace(
            theirs, number=contents.last_import, parts=[]
        )
        numbers.append(own.number)
        if theirs.products:
            record = other.read_list(theirs.products.number)
            own.products = structs.replace(theirs.products, number=history.store_list(record))
        for part in theirs.parts:
            history.add_part(own, copy := replace(part))
            history.store_shop_events(copy, other.shop_events(part))
            rows = other.select([part.number], "h.step, key, time, day, remote_id, record")
            for step, of_step in groupby(rows, lambda row: row[0]):
                for orders in batched(StoredOrder(*row[1:]) for row in of_step):
                    history.hold(copy.number, history.store(orders), step)
    contents.may_hold_typed_text |= other.contents.may_hold_typed_text
    contents.may_hold_tracking_numbers |= other.contents.may_hold_tracking_numbers
    contents.forgotten.addresses |= other.contents.forgotten.addresses
    contents.forgotten.orders |= other.contents.forgotten.orders
    erase_forgotten(history)
    return numbers
