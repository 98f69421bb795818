"""What is kept of the imports that a change takes out of use, and going back to them."""

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.ingest.formats.notes import Notes
from counterhand.ingest.history.store import History


def keep_for_undo(history: History, earlier: list[int], notes: Notes, *, is_synced: bool = False) -> int:
    """Call this once an import is made. Return how many orders it drops of the `earlier` imports in use."""
    contents = history.contents
    replaced = set(earlier).difference(contents.in_use)
    lost = history.count_lacking(replaced) if replaced else 0
    # A round of `sync` that only updates its source must not take the place of the owner's last change.
    if contents.in_use != earlier and not (is_synced and replaced and not lost):
        contents.before = earlier
    lost_earlier = history.count_lacking(contents.fullest) if contents.fullest else 0
    if lost >= lost_earlier:
        contents.fullest = earlier if lost else None
    if lost:
        notes.about_file(Notice("orders_dropped", "undo_and_add", count=lost))
    if lost_earlier > lost > 0:
        notes.about_file(Notice("more_orders_dropped", "undo_to_fullest", count=lost_earlier))
    return lost


def go_back(history: History, *, to_fullest: bool) -> None:
    contents = history.contents
    if (imports := contents.fullest if to_fullest else contents.before) is None:
        raise CounterhandError("No dropped orders are kept." if to_fullest else "There is nothing to undo.")
    contents.before = contents.in_use
    history.use(imports)


def remove(history: History, number: int) -> None:
    contents = history.contents
    if number not in contents.in_use:
        raise CounterhandError(f"No import in use has the number {number}. See: counterhand import list")
    contents.before = contents.in_use
    history.use(each for each in contents.in_use if each != number)
