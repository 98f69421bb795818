"""What search by meaning costs, beside words alone, in the largest shop that `auto` turns it on for."""

import random
from collections.abc import Iterator
from functools import partial
from statistics import quantiles

from benchmarks.bench import Bench, Row
from benchmarks.exports import made_up, write_export
from benchmarks.processes import milliseconds, our_server, peak_megabytes
from counterhand.settings.shop import AUTO_MEANING_PRODUCTS

_QUERIES, _FOR_WARMING = 1000, 200


def meaning(bench: Bench) -> Iterator[Row]:
    products = min(AUTO_MEANING_PRODUCTS, bench.small)
    export = write_export(bench.scratch / "meaning.csv", made_up(bench.home_depot.titles, products))
    alone = bench.catalog(products).cost
    _, home, first = bench.imported("meaning", "products", export, by_meaning=True)
    again = bench.imported("meaning", "products", export, by_meaning=True).cost
    for work, cost in (("first import", first), ("import of the same text", again)):
        yield Row(
            f"Meaning, {products:,} products: {work}",
            f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB",
            f"Words alone {alone.seconds:.0f} s, {alone.megabytes:.0f} MB",
            f"{cost.seconds / alone.seconds:.1f}×",
        )
    queries = random.Random(1).sample(bench.home_depot.queries(for_tuning=False), _FOR_WARMING + _QUERIES)
    with our_server("storefront", home) as words, our_server("storefront", home, by_meaning=True) as both:
        # The two take turns, since a machine's speed drifts.
        times = [
            [
                milliseconds(partial(each.call, "search_products", query=query, limit=10))
                for each in (words, both)
            ]
            for query in queries
        ]
        theirs, ours = (quantiles(each, n=20)[-1] for each in zip(*times[_FOR_WARMING:], strict=True))
        yield Row(
            "Meaning: search_products, p95",
            f"{ours:.1f} ms",
            f"Words alone {theirs:.1f} ms",
            f"{ours / theirs:.2f}×",
            "≤ 2×",
            ours <= 2 * theirs,
        )
        megabytes = peak_megabytes(both.pid)
        beside = f"Words alone {peak_megabytes(words.pid):.0f} MB"
        yield Row(
            "Meaning: the server's memory", f"{megabytes:.0f} MB", beside, "", "< 400 MB", megabytes < 400
        )
