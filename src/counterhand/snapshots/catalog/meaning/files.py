"""The files that a snapshot has if it can search by meaning."""

from pathlib import Path

from pydantic import BaseModel

from counterhand.snapshots.manifest import Manifest
from counterhand.snapshots.open_files import open_mapped

MEANING_FOLDER = "meaning"
ABOUT_FILE = "about.json"
MODEL_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
# Rows of 32-bit floats: a blank, one for each product, and one for each phrase of the glossary of goods.
# A product that is kept out of search has zeros.
VECTORS_FILE = "vectors.bin"
# The hash of each row's text and model, by which the next import reuses its vector.
HASHES_FILE = "hashes.bin"
HASH_BYTES = 16
# Which products are of which kind of goods, in the order of the kinds. The first row is a blank.
MEMBERS_FILE = "members.bin"
MEMBER_FIELDS = [("kind", "<i4"), ("product", "<i4"), ("weight", "<f4")]


class About(BaseModel):
    # As `catalog.meaning_model` named it on the hub, or a blank for one from a folder.
    model: str
    dimensions: int
    # How many phrases each kind of goods has.
    phrase_counts: list[int]


class MeaningFiles:
    """The open files. Nothing is read from them until a search needs it."""

    def __init__(self, folder: Path) -> None:
        self.about = open_mapped(folder / ABOUT_FILE)
        self.model = open_mapped(folder / MODEL_FILE)
        self.tokenizer = open_mapped(folder / TOKENIZER_FILE)
        self.vectors = open_mapped(folder / VECTORS_FILE)
        self.members = open_mapped(folder / MEMBERS_FILE)


def has_meaning(manifest: Manifest) -> bool:
    """The folder alone does not tell, since an import publishes by words while it is still writing that."""
    return f"{MEANING_FOLDER}/{ABOUT_FILE}" in manifest.files
