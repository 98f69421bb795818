"""nDCG@10 on the queries that no tuning has seen."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import fmean

from benchmarks.bench import Bench, Row
from benchmarks.exports import titles_only, write_documents, write_export
from benchmarks.home_depot import ndcg, with_typo
from benchmarks.meilisearch import meilisearch
from benchmarks.plain_index import PlainIndex
from benchmarks.processes import Stdio, our_server

_KINDS: dict[str, tuple[Callable[[str], str], float]] = {
    "as typed": (str, 0.44),
    "with a typo": (with_typo, 0.42),
}


def relevance(bench: Bench) -> Iterator[Row]:
    judged = bench.home_depot
    catalog, queries = titles_only(judged.titles), judged.queries(for_tuning=False)
    export = write_export(bench.scratch / "titles.csv", catalog)
    home = bench.imported("titles", "products", export, by_meaning=True).home
    with (
        our_server("storefront", home) as by_words,
        our_server("storefront", home, by_meaning=True) as by_meaning,
        meilisearch(bench) as peer,
    ):
        peer.index(write_documents(bench.scratch / "titles.ndjson", catalog), ["name"])
        engines: list[Callable[[str], list[str]]] = [
            partial(_found, by_words),
            partial(_found, by_meaning),
            lambda text: [hit["id"] for hit in peer.search(text)["hits"]],
            PlainIndex(judged.titles).search,
        ]
        for kind, (spelled, target) in _KINDS.items():
            ours, with_meaning, theirs, plain = (
                fmean(ndcg(search(spelled(query)), judged.gains[query]) for query in queries)
                for search in engines
            )
            yield Row(
                f"nDCG@10, {len(queries):,} queries {kind}",
                f"{ours:.3f}; with meaning {with_meaning:.3f}",
                f"Meilisearch {theirs:.3f}; plain tantivy {plain:.3f}",
                f"{ours / theirs:.2f}×; {ours / plain:.2f}×",
                f"≥ {target}",
                min(ours, with_meaning) >= target,
            )


def _found(server: Stdio, text: str) -> list[str]:
    return [hit["sku"][1:] for hit in server.call("search_products", query=text, limit=10)["results"]]
