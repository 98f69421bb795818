"""`generate`: the databases of a made-up shop and its market stall, and the answers to its problem orders."""

import heapq
import json
import os
import random
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import accumulate, cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from counterhand.core.errors import CounterhandError
from counterhand.core.progress import Progress, no_progress
from counterhand.ingest.formats.reference_schema import EVENT_LOG_DAYS
from counterhand.ingest.sources.database.demo_checksum import write_checksum
from counterhand.owner.demo import order_scenarios
from counterhand.owner.demo.order_builder import (
    DAY,
    GOODS,
    HOUR,
    WORDS,
    Goods,
    OrderBuilder,
    Scenario,
    Shelf,
    email_of,
    phone_of,
)

MAX_ORDERS = 1_000_000
UNEXPLAINED = 2

_FIRST_ID, _FIRST_ID_AT_THE_MARKET = 1001, 2_000_001
_ORDERS_FOR_EACH_AT_THE_MARKET = 8
_BATCH = 2000
_COUNTRIES, _CHANNELS = (list(Counter(WORDS[name]).elements()) for name in ("countries", "channels"))
_TABLES = """
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT, email TEXT, phone TEXT, city TEXT, created_at TEXT
);
CREATE TABLE products (
    id INTEGER PRIMARY KEY, sku TEXT UNIQUE, name TEXT, category TEXT, unit TEXT,
    price REAL, cost REAL, stock INTEGER, is_active INTEGER, group_name TEXT, brand TEXT
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, status TEXT,
    created_at TEXT, paid_at TEXT, shipped_at TEXT, delivered_at TEXT, closed_at TEXT,
    delivery_method TEXT, delivery_cost REAL, promo_code TEXT, discount REAL,
    country TEXT, channel TEXT, customer_key INTEGER, region TEXT
);
CREATE TABLE order_items (
    id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, product_id INTEGER REFERENCES products,
    quantity INTEGER, unit_price REAL, unit_cost REAL
);
CREATE TABLE payments (
    id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, provider TEXT,
    amount REAL, fee REAL, status TEXT, created_at TEXT
);
CREATE TABLE shipments (
    id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, carrier TEXT,
    tracking_number TEXT, status TEXT, updated_at TEXT
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY, order_id INTEGER REFERENCES orders, time TEXT, type TEXT, message TEXT
);
"""
_TIME = "datetime(?, 'unixepoch')"
_VALUES = {
    "orders": f"?, ?, ?, {_TIME}, {_TIME}, {_TIME}, {_TIME}, {_TIME}, ?, ?, ?, ?, ?, ?, ?, ?",
    "order_items": "NULL, ?, ?, ?, ?, ?",
    "payments": f"NULL, ?, ?, ?, ?, ?, {_TIME}",
    "shipments": f"NULL, ?, ?, ?, ?, {_TIME}",
    "events": f"NULL, ?, {_TIME}, ?, ?",
}


@dataclass(frozen=True)
class GenerateOptions:
    """The same options always generate the same shop."""

    seed: int
    as_of: datetime
    orders: int = 500
    incidents: int = 12
    is_demo: bool = False
    days: int = 400
    goods: tuple[Goods, ...] = GOODS

    @property
    def now(self) -> int:
        return int(self.as_of.timestamp())

    @property
    def start(self) -> int:
        return self.now - self.days * DAY

    @property
    def customers(self) -> int:
        return self.orders - self.orders // 3


class Generated(NamedTuple):
    database: Path
    market: Path
    answers: Path
    incidents: list[dict[str, str]]


class _Planned(NamedTuple):
    created_at: int
    scenario: Scenario
    cause: str = ""


class _Placed(NamedTuple):
    builder: OrderBuilder
    customer: int | None
    country: str
    region: str | None
    channel: str


def this_hour() -> datetime:
    return datetime.now(UTC).replace(minute=0, second=0, microsecond=0)


def generate(folder: Path, options: GenerateOptions, progress: Progress = no_progress) -> Generated:
    if not options.incidents + UNEXPLAINED <= options.orders <= MAX_ORDERS:
        raise CounterhandError(
            f"--orders must be from {options.incidents + UNEXPLAINED:,}, which is --incidents and "
            f"{UNEXPLAINED} more, to {MAX_ORDERS:,}."
        )
    made = Generated(folder / "shop.db", folder / "market.db", folder / "incidents.json", [])
    databases = (made.database, made.market)
    outputs = [made.answers, *(Path(f"{path}{end}") for path in databases for end in ("", "-wal", "-shm"))]
    if existing := [path for path in outputs if os.path.lexists(path)]:
        raise CounterhandError(f"{existing[0]} exists already, and is never overwritten. Pass another --out.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _write(made.database, _shop_orders(options, made.incidents, progress), options)
        _write(made.market, _market_orders(options), replace(options, orders=0))
        with made.answers.open("x", encoding="utf-8") as file:
            file.write(json.dumps(made.incidents, indent=2) + "\n")
    except BaseException:
        for path in databases:
            path.unlink(missing_ok=True)
        raise
    return made


def _write(path: Path, orders: Iterator[_Placed], options: GenerateOptions) -> None:
    path.touch(exist_ok=False)
    with closing(sqlite3.connect(path)) as shop:
        shop.executescript(f"PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {_TABLES}")
        products = (each[:-1] for each in options.goods)
        shop.executemany("INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, ?, ?)", products)
        if not options.is_demo:
            shop.executemany(f"INSERT INTO customers VALUES (?, ?, ?, ?, ?, {_TIME})", _customers(options))
        while batch := list(islice(orders, _BATCH)):
            pending: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
            for placed in batch:
                _collect(placed, options, pending)
            for table, rows in pending.items():
                shop.executemany(f"INSERT INTO {table} VALUES ({_VALUES[table]})", rows)
        if options.is_demo:
            write_checksum(shop)
        for table in list(_VALUES)[1:]:
            shop.execute(f"CREATE INDEX {table}_by_order ON {table} (order_id)")
        shop.commit()
        shop.execute("PRAGMA journal_mode = WAL")
    # An import uses the file's modification time as `data_as_of`.
    os.utime(path, (options.now, options.now))


def _shop_orders(
    options: GenerateOptions, incidents: list[dict[str, str]], progress: Progress
) -> Iterator[_Placed]:
    """Yield the orders, and add those with a problem to `incidents`."""
    rng, shelf, customers = random.Random(options.seed), Shelf(options.goods, options.now), 0
    for done, planned in enumerate(_plan(options, rng), 1):
        # Two orders in three are a new customer's. A recent customer is the likeliest to come back.
        is_new = done % 3 != 0
        customers += is_new
        customer = customers - (0 if is_new else int(rng.triangular(0, customers, 0)))
        builder = OrderBuilder(_FIRST_ID + done - 1, customer, planned.created_at, options.now, shelf, rng)
        planned.scenario(builder)
        if rng.random() < 0.2:
            builder.comment()
        if planned.cause:
            incidents.append({"order_id": str(builder.id), "cause_category": planned.cause})
        if done % _BATCH == 0 or done == options.orders:
            progress("Writing", done, options.orders)
        country = _COUNTRIES[customer % len(_COUNTRIES)]
        regions = WORDS["regions"][country] or [None]
        region = regions[customer // len(_COUNTRIES) % len(regions)]
        yield _Placed(builder, customer, country, region, _CHANNELS[builder.time % len(_CHANNELS)])


def _market_orders(options: GenerateOptions) -> Iterator[_Placed]:
    """The stall opens each Saturday, and does not know who buys."""
    rng, shelf = random.Random(f"market {options.seed}"), Shelf(options.goods, options.now)
    days = range(options.start // DAY + 1, options.now // DAY)
    saturdays = [day for day in days if datetime.fromtimestamp(day * DAY, UTC).weekday() == 5]
    count = max(options.orders // _ORDERS_FOR_EACH_AT_THE_MARKET, 1)
    times = (
        saturdays[n * len(saturdays) // count] * DAY + rng.randint(16 * HOUR, 22 * HOUR) for n in range(count)
    )
    for order_id, time in enumerate(sorted(times), _FIRST_ID_AT_THE_MARKET):
        builder = OrderBuilder(order_id, 0, time, options.now, shelf, rng)
        order_scenarios.at_the_market(builder)
        yield _Placed(builder, None, "US", "CO", "pos")


def _plan(options: GenerateOptions, rng: random.Random) -> Iterator[_Planned]:
    """Plan all orders, oldest first: the incidents, one of each look-alike if they fit, and the rest."""

    def aged(least: int, most: int) -> int:
        return options.now - rng.randint(least, most)

    causes = islice(cycle(order_scenarios.INCIDENTS.items()), options.incidents)
    fixed = [_Planned(aged(*order_scenarios.INCIDENT_AGE), scenario, cause) for cause, scenario in causes]
    fixed += [
        _Planned(aged(40 * DAY, 80 * DAY), order_scenarios.cancelled_and_refunded, "unknown")
        for _ in range(UNEXPLAINED)
    ]
    fixed += [_Planned(aged(12 * DAY, 16 * DAY), scenario) for scenario in order_scenarios.LOOK_ALIKES]
    fixed = sorted(fixed[: options.orders], key=_creation_time)
    rest = options.orders - len(fixed)
    scenarios = [*order_scenarios.LOOK_ALIKES, order_scenarios.ordinary]
    weights = [*accumulate(order_scenarios.LOOK_ALIKES.values()), 1000]
    spread = (
        _Planned(
            options.start + int((number + rng.random()) * (options.now - options.start) / rest),
            rng.choices(scenarios, cum_weights=weights)[0],
        )
        for number in range(rest)
    )
    return heapq.merge(fixed, spread, key=_creation_time)


def _creation_time(planned: _Planned) -> int:
    return planned.created_at


def _collect(placed: _Placed, options: GenerateOptions, pending: dict[str, list[tuple[Any, ...]]]) -> None:
    builder, customer, country, region, channel = placed
    times = map(builder.times.get, ("created_at", "paid_at", "shipped_at", "delivered_at", "closed_at"))
    charges = (builder.method, builder.delivery_cents / 100, builder.promo_code, builder.discount_cents / 100)
    # A demo has no customers to refer to, so only a key tells its repeat buyers.
    customer_id, key = (None, customer) if options.is_demo else (customer, None)
    pending["orders"].append(
        (builder.id, customer_id, builder.status, *times, *charges, country, channel, key, region)
    )
    log_starts = options.now - EVENT_LOG_DAYS * DAY
    builder.rows["events"] = sorted(
        (row for row in builder.rows["events"] if row[0] >= log_starts), key=lambda row: row[0]
    )
    for table, rows in builder.rows.items():
        pending[table] += [(builder.id, *row) for row in rows]


def _customers(options: GenerateOptions) -> Iterator[tuple[object, ...]]:
    # A separate random generator, so that --demo, which writes no customers, gives the same orders.
    rng = random.Random(f"customers {options.seed}")
    for number in range(1, options.customers + 1):
        name = f"{rng.choice(WORDS['first_names'])} {rng.choice(WORDS['last_names'])}"
        joined = options.start - rng.randint(0, 400 * DAY)
        yield number, name, email_of(number), phone_of(number), rng.choice(WORDS["cities"]), joined
