"""Finding a sentence model's files, in a folder or on the hub. Only an import downloads."""

import os
from pathlib import Path
from typing import NamedTuple

from counterhand.core.text import comma_list, quoted
from counterhand.snapshots.catalog.meaning.encoder import ModelError

# The first that exists is used. The quantized one is preferred, since it is smaller.
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"


class ModelFiles(NamedTuple):
    # Its name on the hub, or a blank for one from a folder.
    name: str
    model: Path
    tokenizer: Path


def in_folder(home: Path, setting: str) -> ModelFiles | None:
    """Return None if the setting is a name on the hub. A relative folder starts at the home."""
    folder = home / Path(setting).expanduser()
    if not folder.is_dir():
        if setting.count("/") == 1 and setting[0].isalnum() and ":" not in setting:
            return None
        raise ModelError(f"catalog.meaning_model names {quoted(setting)}, which is not a folder.")
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if not model or not (folder / _TOKENIZER_FILE).is_file():
        raise ModelError(f"{folder} must hold {_TOKENIZER_FILE} and one of {comma_list(_MODEL_FILES)}.")
    return ModelFiles("", model, folder / _TOKENIZER_FILE)


def from_hub(name: str) -> ModelFiles:
    """The hub's client shows the download's progress, and keeps the files for later imports."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import httpx2
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> Path:
        cached = try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))

    try:
        try:
            model = fetch("onnx/model_quantized.onnx")
        except RemoteEntryNotFoundError:
            model = fetch("onnx/model.onnx")
        return ModelFiles(name, model, fetch(_TOKENIZER_FILE))
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
        raise ModelError(
            f"The model {quoted(name)} could not be downloaded ({type(error).__name__}). Import again when "
            "online, or name the model's folder in catalog.meaning_model."
        ) from error
