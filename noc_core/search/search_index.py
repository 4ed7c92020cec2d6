"""Stores a fitted corpus, with all of the model that a query needs (docs/formats.md, "A search index")."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from functools import partial
from itertools import count, takewhile
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest, xxh3_128

from noc_core.arrays import Array, starts_of
from noc_core.errors import InputError, NocError
from noc_core.filesystems import files
from noc_core.inference.draws import Draws
from noc_core.inference.model_predictor import predictor_of
from noc_core.inference.predictor import Predictor
from noc_core.model.model_file import model_path, read_model
from noc_core.reading.documents import Document, ReadOptions
from noc_core.reading.input_file import InputFile
from noc_core.reading.inputs import find_files, name_files, read_inputs
from noc_core.search.paged import DamageError, PagedFile, paged_chunks
from noc_core.search.postings import Postings
from noc_core.search.query import Query, Words, parse_query
from noc_core.search.ranking import IndexSegment, Result, rank, segments_of
from noc_core.storage.outputs import publish_stream
from noc_core.text.forms import READINGS
from noc_core.text.spelling import Speller
from noc_core.text.text_rules import TextRules
from noc_core.text.tokeniser import Tokeniser

log = logging.getLogger(__name__)

VERSION = 6  # rises with any change in the layout, or in how documents are read or fitted
_OPENING = re.compile(rb"noc-index ([1-9]\d{0,5})\n")


def search_with_index(
    path: str, model: str, inputs: Sequence[str], options: ReadOptions, text: str, top: int
) -> list[Result]:
    """Builds the index first if it is missing, damaged, or of another model or corpus."""
    stamp = _stamp(model, inputs, options)
    try:
        if (index := _open(path)) and index.values["stamp"] == stamp:
            embeds = index.values.get("embeds")  # which takes the model itself
            query = parse_query(read_model(model, whole=False), text) if embeds else _parse(index, text)
            return rank(*_read(index, query), top)
    except DamageError:
        log.warning(f"{path} is damaged, and is built again.")
    trained = read_model(model)
    query = parse_query(trained, text)  # before the long work, in case it is refused

    def arrays() -> Iterator[tuple[str, Array]]:
        yield from _model_arrays(predictor_of(trained), trained.vocabulary, Speller(trained.text_rules))
        for number, segment in enumerate(segments_of(trained, read_inputs(inputs, options))):
            yield from ((f"{number}.{name}", array) for name, array in _segment_arrays(segment))
        if _stamp(model, inputs, options) != stamp:
            raise NocError("The model or the input changed while it was indexed. Run the command again.")

    plain = {name: value for name, value in vars(predictor_of(trained)).items() if np.isscalar(value)}
    values: dict[str, Any] = {"stamp": stamp, "text_rules": vars(trained.text_rules), "predictor": plain}
    if trained.meaning and trained.meaning.embedder:
        values["embeds"] = True
    publish_stream(path, paged_chunks(f"noc-index {VERSION}\n".encode(), arrays(), values))
    with suppress(DamageError):
        if (index := _open(path)) and index.values["stamp"] == stamp:
            return rank(*_read(index, query), top)
    raise NocError(f"{path} changed as soon as it was written. Give each model and corpus its own index.")


def _stamp(model: str, inputs: Sequence[str], options: ReadOptions) -> str:
    """Hashes all that the index depends on. A model's first line has the checksum of the rest."""
    opening = b""
    with suppress(FileNotFoundError), files.open_binary(model_path(model)) as stream:  # `read_model` explains
        opening = stream.read(64)
    paths, contents = find_files(inputs, options), []
    for path in paths:
        digest = xxh3_128()
        with InputFile(path, "", "", partial(files.open_binary, path)).open() as content:
            while chunk := content.read(1 << 18):
                digest.update(chunk)
        contents.append(digest.hexdigest())
    return xxh3_128(opening + json.dumps([vars(options), name_files(paths), contents]).encode()).hexdigest()


def _open(path: str) -> PagedFile | None:
    """Returns None if the index is missing, empty or outdated, and so may be replaced."""
    if not files.exists(path) or not files.size(path):
        return None
    with InputFile(path, "", "", partial(files.open_binary, path)).open_seekable() as stream:
        if not (opening := _OPENING.match(stream.read(32))):
            raise InputError(f"{path} is not a search index. Delete it, or give --index another name.")
        if (version := int(opening[1])) > VERSION:
            raise InputError(
                f"{path} has format version {version}, and this noc reads up to {VERSION}. "
                "Upgrade noc, or give --index another name."
            )
        return PagedFile(stream) if version == VERSION else None


def _model_arrays(
    predictor: Predictor, vocabulary: list[str], speller: Speller
) -> Iterator[tuple[str, Array]]:
    for each in fields(predictor):
        if not np.isscalar(value := getattr(predictor, each.name)):
            yield f"predictor.{each.name}", value
    yield from _text_arrays("vocabulary", vocabulary)
    yield "vocabulary.keys", _hashes(map(speller.word_key, vocabulary))


def _segment_arrays(segment: IndexSegment) -> Iterator[tuple[str, Array]]:
    yield from vars(segment.postings).items()
    everyone = np.arange(len(segment.postings.token_starts) - 1)
    yield from ((f"draws.{name}", array) for name, array in vars(segment.draws(everyone)).items())
    yield from _text_arrays("ids", segment.ids(everyone))
    yield from _text_arrays("texts", segment.texts(everyone))


def _text_arrays(name: str, texts: list[str]) -> Iterator[tuple[str, Array]]:
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    yield name, np.frombuffer(b"".join(encoded), np.uint8)
    yield f"{name}.starts", starts_of(list(map(len, encoded)))


def _texts(index: PagedFile, name: str, numbers: Array) -> list[str]:
    letters, starts = index[name], index[f"{name}.starts"]
    spans = map(slice, starts.take(numbers).tolist(), starts.take(numbers + 1).tolist())
    return [letters[span].tobytes().decode(errors="surrogatepass") for span in spans]


def _hashes(keys: Iterable[str]) -> Array:
    return np.array([xxh3_64_intdigest(key.encode(errors="surrogatepass")) for key in keys], np.uint64)


def _parse(index: PagedFile, text: str) -> Query:
    """Parses the query, reading only those words of the vocabulary that it could mean."""
    rules = TextRules(**index.values["text_rules"])
    tokeniser, speller = Tokeniser(rules), Speller(rules)
    tokeniser.add(Document("", text))
    keys = [speller.key(reading) for form in tokeniser.take()[1] for reading in form.split(READINGS)]
    keys += text.split()
    wanted, known = np.sort(_hashes([*keys, *map(speller.word_key, keys)])), index["vocabulary.keys"][:]
    numbers = np.flatnonzero(wanted.take(wanted.searchsorted(known), mode="clip") == known)
    query = parse_query(Words(rules, _texts(index, "vocabulary", numbers)), text)
    return query._replace(encoded=query.encoded.translate(numbers))


def _read(index: PagedFile, query: Query) -> tuple[Predictor, Iterator[IndexSegment], Query]:
    def arrays(cls: Any, prefix: str) -> dict[str, Any]:
        return {each.name: index[name] for each in fields(cls) if (name := f"{prefix}.{each.name}") in index}

    predictor = Predictor(**index.values["predictor"], **arrays(Predictor, "predictor"))

    def draws(prefix: str, documents: Array) -> Draws:
        return Draws(**{name: array[:] for name, array in arrays(Draws, prefix).items()}).select(documents)

    segments = (
        IndexSegment(
            Postings(**arrays(Postings, str(number))),
            partial(draws, f"{number}.draws"),
            partial(_texts, index, f"{number}.ids"),
            partial(_texts, index, f"{number}.texts"),
        )
        for number in takewhile(lambda number: f"{number}.ids" in index, count())
    )
    return predictor, segments, query
