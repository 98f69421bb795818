"""Index queries built from terms. A caller's text is never parsed as query syntax."""

from collections.abc import Iterable, Sequence

from tantivy import Occur, Query, Schema, SearchResult


def boolean_query(
    *, must: Iterable[Query] = (), should: Iterable[Query] = (), must_not: Iterable[Query] = ()
) -> Query:
    kinds = ((Occur.Must, must), (Occur.Should, should), (Occur.MustNot, must_not))
    return Query.boolean_query([(occur, query) for occur, queries in kinds for query in queries])


def any_of(queries: Iterable[Query]) -> Query:
    return boolean_query(should=queries)


def with_score(score: float, query: Query) -> Query:
    return Query.const_score_query(query, score)


def term(schema: Schema, field: str, text: str, weight: float = 1) -> Query:
    return Query.boost_query(Query.term_query(schema, field, text, "freq"), weight)


def phrase(schema: Schema, field: str, terms: Sequence[str]) -> Query:
    if len(terms) > 1:
        return Query.phrase_query(schema, field, list(terms))
    return term(schema, field, terms[0]) if terms else Query.empty_query()


def count_of(found: SearchResult) -> int:
    count: int = found.count  # type: ignore[attr-defined]  # Missing from tantivy's stubs.
    return count
