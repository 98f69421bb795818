"""Turning text into a vector with a sentence model, on ONNX Runtime."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# ONNX Runtime reports its use to its maker unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

Vector = NDArray[np.float32]

# The start of a description says what the thing is, and time grows with the length.
_MAX_TOKENS = 40


class ModelError(Exception):
    """The model cannot be found or run."""


class Encoder:
    def __init__(self, model: bytes, tokenizer: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            self._inputs = [each.name for each in self._session.get_inputs()]
            self._tokenizer = Tokenizer.from_str(tokenizer.decode()).compile()
            (self.dimensions,) = self.encode("a trial").shape
        except Exception as error:  # Neither library has a base class for its errors.
            raise ModelError(f"The model cannot be run as a sentence model: {error}") from error

    def encode(self, text: str) -> Vector:
        vector: Vector = self.encode_batch([self.tokens_of(text)])[0]
        return vector

    def tokens_of(self, text: str) -> list[int]:
        tokens = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return [*tokens[:-1][: _MAX_TOKENS - 1], tokens[-1]]

    def encode_batch(self, batch: Sequence[list[int]]) -> Vector:
        """Return the mean of each text's token vectors, at unit length. The texts must be equally long.

        A quantized model rounds a batch as a whole, so a vector moves a little with the others in its batch.
        """
        ids = np.array(batch, np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        by_token = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return _unit_length(by_token.mean(axis=1))


def mean_vectors(rows: Vector, counts: Sequence[int]) -> Vector:
    """Return the mean, at unit length, of each run of rows. `counts` has the runs' lengths."""
    if not counts:
        return rows
    return _unit_length(np.add.reduceat(rows, np.cumsum([0, *counts[:-1]])))


def _unit_length(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
