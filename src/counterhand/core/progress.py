"""How long work reports its progress."""

from collections.abc import Callable

# A callback that takes the stage's name, the amount done and the total, which is 0 if it is not known.
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    """A `Progress` callback that does nothing."""
