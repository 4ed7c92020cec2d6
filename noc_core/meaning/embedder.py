"""Finds an embedder by its name or folder, and makes sure that a model only ever meets its own."""

import hashlib
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.errors import InputError
from noc_core.meaning.encoders import ONNX_FILES, Encoder, ObjectEncoder, open_encoder
from noc_core.meaning.vectors import as_vectors
from noc_core.reading.vectors import MOST_DIMENSIONS

VARIABLE = "NOC_EMBEDDER"
PROBES = (
    "The parcel arrived two days late.",
    "¿Cuándo me pagan el sueldo?",
    "prime numbers and elliptic curves",
)
ROUNDING = 2  # by which a vector's numbers may differ between processors, in units of the last place
# The weights that mark each kind of embedder, and all of its files. None of them is a pickle.
_KINDS = {
    ("model.safetensors",): ("*.json", "*.txt", "*.model", "*.safetensors"),
    ONNX_FILES: ("tokenizer.json", *ONNX_FILES),
}


class _NotInstalledError(InputError):
    """A library is missing, and not the embedder."""


@dataclass(frozen=True, eq=False)
class EmbedderId:
    name: str  # NAME@REVISION, a folder, or the class of a Python object
    digest: str  # of its files, or of `probes` if it has none
    probes: Array  # its vectors of a few fixed texts
    has_files: bool

    def matches(self, other: "EmbedderId") -> bool:
        if self.has_files and other.has_files:
            return self.digest == other.digest
        return self.probes.shape == other.probes.shape and abs(self.probes - other.probes).max() <= ROUNDING


class Embedder:
    def __init__(self, name: str, encoder: Encoder, files: dict[str, Path], digest: str = "") -> None:
        self._name, self._encoder, self.files = name, encoder, files
        probes = self.embed(PROBES)
        if not (digest or probes.any()):
            raise InputError(
                f"The embedder {name} gives zeros for plain English, so it could not be told from another. "
                "Give its vectors as embeddings=."
            )
        self.id = EmbedderId(name, digest or _digest([probes.tobytes()]), probes, bool(digest))
        _OPEN[self.id.digest] = self

    def embed(self, texts: Sequence[str], workers: int = 1) -> Array:
        values = self._encoder(texts, workers)
        is_table = values.ndim == 2 and len(values) == len(texts) and 1 < values.shape[1] <= MOST_DIMENSIONS
        if not (is_table and values.dtype.kind in "fiu" and np.isfinite(values).all()):
            raise InputError(
                f"The embedder {self._name} did not give a vector of 2 to {MOST_DIMENSIONS:,} finite numbers "
                "for each text. Use another."
            )
        return as_vectors(values)


_OPEN: dict[str, Embedder] = {}  # by digest; those that this process has loaded


def open_embedder(given: Any) -> Embedder:
    """Takes a name on Hugging Face, a folder, or an object with an `encode` method."""
    if isinstance(given, str | os.PathLike):
        name, files = _find_files(os.fspath(given))
        digest = _digest_of_files(
            tuple((inner, path, path.stat().st_mtime_ns) for inner, path in files.items())
        )
        if digest in _OPEN and _OPEN[digest].files == files:
            return _OPEN[digest]
        return Embedder(
            name, _load(name, files, lambda inner, copy: copy.symlink_to(files[inner])), files, digest
        )
    if not callable(getattr(given, "encode", None)):
        raise InputError(
            f"embedder cannot be {given!r:.60}. Give a name, a folder or an object with `encode`."
        )
    return Embedder(type(given).__name__, ObjectEncoder(given), {})


def embedder_of(wanted: EmbedderId) -> Embedder:
    """Gives a model's embedder."""
    if wanted.digest in _OPEN:
        return _OPEN[wanted.digest]
    for embedder in _OPEN.values():
        if wanted.matches(embedder.id):
            return embedder
    if not (given := os.environ.get(VARIABLE) or (wanted.name if wanted.has_files else None)):
        raise InputError(f"The model needs its embedder. {_remedy(wanted)}")
    try:
        found = open_embedder(given)
    except _NotInstalledError:
        raise
    except InputError as error:
        raise InputError(f"{error} {_remedy(wanted)}") from None
    check_match(wanted, found)
    return found


def same_embedder(first: EmbedderId | None, second: EmbedderId | None) -> bool:
    return first.matches(second) if first and second else first is second


def check_match(wanted: EmbedderId, found: Embedder) -> None:
    if not wanted.matches(found.id):
        raise InputError(
            f"The embedder {found.id.name} is not the model's, or has changed. {_remedy(wanted)}"
        )


def shipped_embedder(wanted: EmbedderId, names: Iterable[str], fetch: Callable[[str], bytes]) -> Embedder:
    """Loads it in a task, which has neither the driver's disk nor a network."""
    if wanted.digest not in _OPEN:
        encoder = _load(wanted.name, names, lambda inner, copy: copy.write_bytes(fetch(inner)))
        Embedder(wanted.name, encoder, {}, wanted.digest)
    return _OPEN[wanted.digest]


def _remedy(wanted: EmbedderId) -> str:
    if wanted.has_files:
        return f"It was trained with {wanted.name}. Get a copy of that, and set {VARIABLE} to its folder."
    return (
        f"It was trained with a Python object of the class {wanted.name}. Give that to `load` as embedder=, "
        f"or set {VARIABLE} to the name or folder of the same embedder."
    )


def _find_files(given: str) -> tuple[str, dict[str, Path]]:
    """Gives the embedder's exact name, and its files by their names within it."""
    for weights, patterns in _KINDS.items():
        if os.path.isdir(given):
            name = folder = os.path.abspath(given)
        else:
            folder = _download(given, patterns)
            name = f"{given.partition('@')[0]}@{os.path.basename(folder)}"
        paths = {path.relative_to(folder).as_posix(): path for path in sorted(Path(folder).rglob("*"))}
        if paths.keys() & set(weights):
            return name, {
                inner: path
                for inner, path in paths.items()
                if any(fnmatch(inner, pattern) for pattern in patterns) and not inner.startswith(".")
            }
    raise InputError(
        f"The embedder {given} has neither model.safetensors nor model.onnx. Choose one that has."
    )


@cache
def _download(given: str, patterns: tuple[str, ...]) -> str:
    if os.path.isabs(given) or given.startswith("."):
        raise InputError(f"There is no folder {given} with an embedder.")
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils import disable_progress_bars
    except ImportError as error:
        raise _not_installed(given, error) from None
    name, _, revision = given.partition("@")
    disable_progress_bars()
    try:
        return snapshot_download(name, revision=revision or None, allow_patterns=list(patterns))
    except Exception as error:  # its own, and those of whichever HTTP library it uses
        raise InputError(
            f"The embedder {given} is no folder, and could not be had from Hugging Face: {_first_line(error)}"
        ) from None


def _load(name: str, files: Iterable[str], place: Callable[[str, Path], object]) -> Encoder:
    """The library sees only the listed files, so it can use no others than a task would have."""
    with tempfile.TemporaryDirectory(prefix="noc-embedder-") as folder:
        for inner in files:
            (copy := Path(folder, inner)).parent.mkdir(parents=True, exist_ok=True)
            place(inner, copy)
        try:
            encoder = open_encoder(Path(folder))
            encoder(PROBES, 1)
            return encoder
        except ImportError as error:
            raise _not_installed(name, error) from None
        except Exception as error:  # the libraries have no common class for a bad file
            raise InputError(f"The embedder {name} cannot be loaded: {_first_line(error)}") from None


def _not_installed(name: str, error: ImportError) -> InputError:
    needed = "sentence-transformers" if error.name == "sentence_transformers" else "noc's `embed` extra"
    return _NotInstalledError(
        f"The embedder {name} needs {needed}. Install that wherever texts are embedded."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".") + "."


@cache
def _digest_of_files(files: tuple[tuple[str, Path, int], ...]) -> str:
    """Takes each one's name, path and time of change, so that it reads a file again only if that changes."""
    return _digest(part for inner, path, _ in files for part in (inner.encode(), path.read_bytes()))


def _digest(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]
