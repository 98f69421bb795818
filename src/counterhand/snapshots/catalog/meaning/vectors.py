"""A snapshot's vectors and its model, loaded."""

import logging

import numpy as np

from counterhand.snapshots.catalog.meaning.closeness import Closeness
from counterhand.snapshots.catalog.meaning.encoder import Encoder, ModelError, mean_vectors
from counterhand.snapshots.catalog.meaning.files import MEMBER_FIELDS, About, MeaningFiles

# How many of the shop's kinds of goods, nearest first, lend a query's closeness to their products.
_NEAREST_KINDS = 12
# A query of more words than this is taken for a description.
_LONGEST_NAME = 3

logger = logging.getLogger(__name__)


class ProductVectors:
    def __init__(self, files: MeaningFiles) -> None:
        about = About.model_validate_json(files.about[:])
        self._encoder = Encoder(files.model[:], files.tokenizer[:])
        rows = np.frombuffer(files.vectors, "<f4").reshape(-1, about.dimensions)
        self._products, self._phrases = np.split(rows, [len(rows) - sum(about.phrase_counts)])
        self._first_phrases = np.cumsum([0, *about.phrase_counts[:-1]])
        self._kinds = mean_vectors(self._phrases, about.phrase_counts)
        members = np.frombuffer(files.members, MEMBER_FIELDS)[1:]
        self._sold_kinds, starts = np.unique(members["kind"], return_index=True)
        self._members = np.split(members, starts[1:])

    def closeness(self, text: str) -> Closeness:
        query = self._encoder.encode(text)
        if not len(self._kinds):
            return Closeness(query, self._products, np.zeros(len(self._products)), None, is_described=True)
        by_best_phrase = np.maximum.reduceat(self._phrases @ query, self._first_phrases)
        kinds = (by_best_phrase + self._kinds @ query) / 2
        sold, by_kind = kinds[self._sold_kinds], np.zeros(len(self._products), np.float32)
        for at in np.argsort(-sold)[:_NEAREST_KINDS].tolist():
            products, weights = self._members[at]["product"], self._members[at]["weight"]
            by_kind[products] = np.maximum(by_kind[products], sold[at] * weights)
        return Closeness(
            query, self._products, by_kind, float(kinds.max()), len(text.split()) > _LONGEST_NAME
        )


def open_vectors(files: MeaningFiles) -> ProductVectors | None:
    try:
        return ProductVectors(files)
    except ModelError as error:
        logger.error("Search by meaning is off, and words alone serve. Import the products again. %s", error)
        return None
