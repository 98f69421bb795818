"""Orders' numbers, which rise with time, so that a range of time is a range of numbers.

A number is the order's second, followed by its place among that second's orders. So adding or removing an
order renumbers no other second's. Before version 3, orders were numbered 0, 1, 2 and so on.
"""

PER_SECOND = 2**24
# It makes the year 1 positive, and leaves the lowest numbers to orders with no time.
_EPOCH = 2**36


def numbers_at(created_at: int | None) -> range:
    start = 0 if created_at is None else (created_at + _EPOCH) * PER_SECOND
    return range(start, start + PER_SECOND)
