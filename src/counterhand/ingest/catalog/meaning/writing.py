"""Writing a snapshot's model and vectors. Only texts that the served snapshot lacks are encoded."""

import filecmp
import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from counterhand.core.progress import Progress
from counterhand.ingest.catalog.meaning import membership
from counterhand.ingest.catalog.meaning.model_files import ModelFiles, from_hub, in_folder
from counterhand.snapshots.catalog.glossary import Kind
from counterhand.snapshots.catalog.meaning import files
from counterhand.snapshots.catalog.meaning.encoder import Encoder, Vector, mean_vectors
from counterhand.snapshots.catalog.model import Product
from counterhand.snapshots.catalog.tokenizer import Language

_DESCRIPTION_LENGTH = 400
# Larger batches are no quicker, since they outgrow the processor's cache.
_BATCH = 8


def find_model(home: Path, setting: str, served: Path | None) -> ModelFiles:
    """`served` is the served snapshot's meaning folder. Its copy of the model saves a download."""
    if found := in_folder(home, setting):
        return found
    if served and _about(served).model == setting:
        return ModelFiles(setting, served / files.MODEL_FILE, served / files.TOKENIZER_FILE)
    return from_hub(setting)


def has_model(folder: Path, model_files: ModelFiles) -> bool:
    """Whether this meaning folder was made with this model."""
    pairs = ((files.MODEL_FILE, model_files.model), (files.TOKENIZER_FILE, model_files.tokenizer))
    return _about(folder).model == model_files.name and all(
        filecmp.cmp(folder / name, path) for name, path in pairs
    )


def write_meaning(
    snapshot: Path,
    products: Sequence[Product],
    kinds: Sequence[Kind],
    language: Language,
    model_files: ModelFiles,
    served: Path | None,
    progress: Progress,
) -> int:
    """Return the number of products that had to be encoded."""
    model, tokenizer = model_files.model.read_bytes(), model_files.tokenizer.read_bytes()
    encoder = Encoder(model, tokenizer)
    texts = ["", *map(_text_of, products), *(phrase for kind in kinds for phrase in kind.phrases)]
    fingerprint = hashlib.sha256(model + tokenizer).digest()
    hashes = [
        hashlib.blake2b(text.encode(), digest_size=files.HASH_BYTES, key=fingerprint).digest()
        for text in texts
    ]
    known = {
        hashes[0]: np.zeros(encoder.dimensions, np.float32),
        **(_vectors_by_hash(served) if served else {}),
    }
    new = {key: text for key, text in zip(hashes, texts, strict=True) if key not in known}
    known.update(zip(new, _encoded(encoder, list(new.values()), progress), strict=True))
    vectors = np.array([known[key] for key in hashes], "<f4")

    phrase_counts = [len(kind.phrases) for kind in kinds]
    product_vectors, phrase_vectors = np.split(vectors, [len(products) + 1])
    members = (
        membership.members(products, product_vectors, mean_vectors(phrase_vectors, phrase_counts), language)
        if kinds
        else []
    )
    about = files.About(model=model_files.name, dimensions=encoder.dimensions, phrase_counts=phrase_counts)
    folder = snapshot / files.MEANING_FOLDER
    folder.mkdir()
    (folder / files.ABOUT_FILE).write_text(about.model_dump_json(), encoding="utf-8")
    (folder / files.MODEL_FILE).write_bytes(model)
    (folder / files.TOKENIZER_FILE).write_bytes(tokenizer)
    (folder / files.VECTORS_FILE).write_bytes(vectors.data)
    (folder / files.HASHES_FILE).write_bytes(b"".join(hashes))
    (folder / files.MEMBERS_FILE).write_bytes(np.array([(0, 0, 0), *members], files.MEMBER_FIELDS).tobytes())
    return sum(key in new for key in hashes[1 : len(products) + 1])


def _text_of(product: Product) -> str:
    """It has no price, stock or options, so that a change in those encodes nothing."""
    kinds = ", ".join(" ".join(path.split(" > ")[-2:]) for path in product.categories[:2])
    parts = (product.name, kinds, product.description[:_DESCRIPTION_LENGTH])
    return ". ".join(filter(None, parts)) if product.is_searchable else ""


def _encoded(encoder: Encoder, texts: Sequence[str], progress: Progress) -> Vector:
    """Texts of one length go in batches, which then need no padding."""
    tokens, by_length = list(map(encoder.tokens_of, texts)), defaultdict(list)
    for at, each in enumerate(tokens):
        by_length[len(each)].append(at)
    batches = [rows[at : at + _BATCH] for rows in by_length.values() for at in range(0, len(rows), _BATCH)]
    vectors, done = np.zeros((len(texts), encoder.dimensions), np.float32), 0
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))
    try:
        encoded = pool.map(lambda rows: encoder.encode_batch([tokens[at] for at in rows]), batches)
        for rows, found in zip(batches, encoded, strict=True):
            vectors[rows] = found
            progress("Embedding", done := done + len(rows), len(texts))
    finally:
        pool.shutdown(cancel_futures=True)
    return vectors


def _about(folder: Path) -> files.About:
    return files.About.model_validate_json((folder / files.ABOUT_FILE).read_bytes())


def _vectors_by_hash(folder: Path) -> dict[bytes, Vector]:
    hashes, size = (folder / files.HASHES_FILE).read_bytes(), files.HASH_BYTES
    rows = np.fromfile(folder / files.VECTORS_FILE, "<f4").reshape(-1, _about(folder).dimensions)
    return {hashes[at * size : (at + 1) * size]: row for at, row in enumerate(rows)}
