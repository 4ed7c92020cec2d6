"""Runs an embedder's files, through ONNX Runtime or sentence-transformers."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from noc_core.arrays import Array

ONNX_FILES = ("model.onnx", "onnx/model.onnx")
MOST_TOKENS = 256  # of a span
BATCH_TOKENS = 1024


class Encoder(Protocol):
    def __call__(self, texts: Sequence[str], workers: int) -> Array:
        """Gives [text, dimension]. Several threads may call it at once."""


class OnnxEncoder:
    """Averages the tokens' vectors. A text's vector does not depend on the texts that come with it."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MOST_TOKENS)
        graph = next(folder / name for name in ONNX_FILES if (folder / name).exists()).read_bytes()
        # Dynamic quantisation scales a whole batch at once.
        self._batch_tokens = 1 if b"DynamicQuantize" in graph else BATCH_TOKENS
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, texts: Sequence[str], workers: int) -> Array:
        # Only texts of one length share a batch, since padding would change how sums are rounded.
        tokens, by_length = [self._tokenizer.encode(text).ids for text in texts], defaultdict(list)
        for number, ids in enumerate(tokens):
            by_length[len(ids)].append(number)
        batches = []
        for length, numbers in by_length.items():
            size = max(self._batch_tokens // max(length, 1), 1)
            batches += [numbers[first : first + size] for first in range(0, len(numbers), size)]
        with ThreadPoolExecutor(workers) as pool:
            found = pool.map(lambda batch: self._run(np.array([tokens[each] for each in batch])), batches)
            return np.concatenate(list(found))[np.argsort(np.concatenate(batches), kind="stable")]

    def _run(self, ids: Array) -> Array:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        wanted = {each.name: inputs[each.name].astype(np.int64) for each in self._session.get_inputs()}
        found = self._session.run(None, wanted)[0]
        return found.mean(axis=1) if found.ndim == 3 else found


class ObjectEncoder:
    """Wraps any object with an `encode` method, which need not be safe for threads."""

    def __init__(self, model: Any, **options: Any) -> None:
        self._model, self._options, self._busy = model, options, threading.Lock()

    def __call__(self, texts: Sequence[str], workers: int) -> Array:
        with self._busy:
            return np.asarray(self._model.encode(list(texts), **self._options))


def open_encoder(folder: Path) -> Encoder:
    if not (folder / "model.safetensors").exists():
        return OnnxEncoder(folder)
    from sentence_transformers import SentenceTransformer

    return ObjectEncoder(SentenceTransformer(str(folder), local_files_only=True), show_progress_bar=False)
