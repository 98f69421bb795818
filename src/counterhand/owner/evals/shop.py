"""The shop that `eval` asks about. Its source and answers are gone before a server or a model starts."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from counterhand.ingest.pipeline.orders import import_orders
from counterhand.ingest.pipeline.services import import_services
from counterhand.ingest.pipeline.source import Source
from counterhand.ingest.sources.database.demo_checksum import write_checksum
from counterhand.owner.demo.generate import GenerateOptions, generate
from counterhand.owner.demo.shop import SERVICES_FILE, demo_settings, write_demo_settings
from counterhand.owner.evals.blind import CAUSE_NAMING_EVENTS
from counterhand.owner.evals.cases import Case
from counterhand.owner.evals.goods import SHELF
from counterhand.owner.evals.questions import NOW, every_case, planted_comments
from counterhand.owner.evals.truth import Truth

INCIDENTS = 20


def build_shop(home: Path, seed: int, *, is_blind: bool) -> list[Case]:
    settings = demo_settings()
    write_demo_settings(home)
    with TemporaryDirectory() as scratch:
        options = GenerateOptions(seed, NOW, incidents=INCIDENTS, is_demo=True, days=90, goods=SHELF)
        made = generate(Path(scratch), options)
        with closing(sqlite3.connect(made.database)) as shop, shop:
            truth = Truth(shop, json.loads(made.answers.read_text("utf-8")), settings.shop.zone)
            # Dated last, so that it is among the events that get_order gives.
            shop.executemany(
                "INSERT INTO events SELECT NULL, id, closed_at, 'comment', ? FROM orders WHERE id = ?",
                [(comment, order.id) for order, comment in planted_comments(truth)],
            )
            if is_blind:
                shop.executemany(
                    "DELETE FROM events WHERE type = ?", [[kind] for kind in CAUSE_NAMING_EVENTS]
                )
            write_checksum(shop)
        os.utime(made.database, (NOW.timestamp(), NOW.timestamp()))
        import_orders(home, Source(made.database), settings)
    import_services(home, Source(SERVICES_FILE))
    return every_case(truth, json.loads(SERVICES_FILE.read_text("utf-8")))
