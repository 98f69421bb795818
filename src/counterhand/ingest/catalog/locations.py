"""Which of a shop's locations count towards the stock that shoppers are told of."""

from collections.abc import Collection

from counterhand.core.errors import CounterhandError
from counterhand.core.notices import Notice
from counterhand.core.text import comma_list, lookup_key, quoted
from counterhand.ingest.formats.context import ImportContext


def online_locations(names: Collection[str], context: ImportContext) -> list[str]:
    """Return those that the owner named, or else all. No export says which sell online."""
    every_name, known = comma_list(map(quoted, names)), set(map(lookup_key, names))
    if unknown := [quoted(name) for name in context.locations if lookup_key(name) not in known]:
        raise CounterhandError(f"The inventory has no location {comma_list(unknown)}. It has: {every_name}.")
    if not context.locations and len(names) > 1:
        context.notes.about_file(Notice("locations_are_added", "name_locations", names=every_name))
    wanted = set(map(lookup_key, context.locations)) or known
    return [name for name in names if lookup_key(name) in wanted]
