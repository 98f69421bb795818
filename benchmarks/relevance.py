"""nDCG@10 on the queries that no tuning has seen."""

from collections.abc import Callable, Iterator
from statistics import fmean

from benchmarks.bench import Bench, Row
from benchmarks.exports import titles_only, write_documents, write_export
from benchmarks.home_depot import ndcg, with_typo
from benchmarks.meilisearch import meilisearch
from benchmarks.plain_index import PlainIndex
from benchmarks.processes import our_server

_KINDS: dict[str, tuple[Callable[[str], str], float]] = {
    "as typed": (str, 0.425),
    "with a typo": (with_typo, 0.385),
}


def relevance(bench: Bench) -> Iterator[Row]:
    judged = bench.home_depot
    catalog, queries = titles_only(judged.titles), judged.queries(for_tuning=False)
    home = bench.imported("titles", "products", write_export(bench.scratch / "titles.csv", catalog)).home
    with our_server("storefront", home) as server, meilisearch(bench) as peer:
        peer.index(write_documents(bench.scratch / "titles.ndjson", catalog), ["name"])
        engines: list[Callable[[str], list[str]]] = [
            lambda text: [
                hit["sku"][1:] for hit in server.call("search_products", query=text, limit=10)["results"]
            ],
            lambda text: [hit["id"] for hit in peer.search(text)["hits"]],
            PlainIndex(judged.titles).search,
        ]
        for kind, (spelled, target) in _KINDS.items():
            ours, theirs, plain = (
                fmean(ndcg(search(spelled(query)), judged.gains[query]) for query in queries)
                for search in engines
            )
            yield Row(
                f"nDCG@10, {len(queries):,} queries {kind}",
                f"{ours:.3f}",
                f"Meilisearch {theirs:.3f}; plain tantivy {plain:.3f}",
                f"{ours / theirs:.2f}×; {ours / plain:.2f}×",
                f"≥ {target}",
                ours >= target,
            )
