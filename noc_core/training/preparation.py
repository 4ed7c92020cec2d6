"""Takes the input through the vocabulary and shard jobs."""

import hashlib
import json
import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from noc_core.arrays import Tally, starts_of
from noc_core.corpus.hash_sample import share_to_hold_out
from noc_core.corpus.passages import passage_length
from noc_core.editing.guide import NO_GUIDE, Guide
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.jobs.partitions import PARTITION_BYTES, count_partitions, count_reducers, scale_over_shards
from noc_core.jobs.phases import JobResult, Scale
from noc_core.jobs.shard_phase import SHARDS, ShardPlan, ShardSummary
from noc_core.jobs.vocabulary_phase import (
    FINGERPRINT,
    VOCABULARY,
    ChunkSummary,
    Terms,
    VocabularyPlan,
    check_vocabulary_size,
)
from noc_core.meaning.cache import VectorCache
from noc_core.meaning.embedder import Embedder
from noc_core.model.settings import Settings
from noc_core.reading.input_file import split_extensions
from noc_core.reading.inputs import name_files
from noc_core.reading.notices import warn_once
from noc_core.reading.portions import PortionSummary, check_portions
from noc_core.reading.readers import ReadOptions, is_divisible
from noc_core.reading.vectors import wrong_dimensions
from noc_core.storage.blocks import unpack
from noc_core.text.hints import language_hint, segmenting_hint
from noc_core.text.lexicon import build_lexicon
from noc_core.text.repetition import TextSample
from noc_core.text.spelling import Speller
from noc_core.text.text_rules import TextRules
from noc_core.training.aspects import with_aspects
from noc_core.training.boilerplate import learn_boilerplate
from noc_core.training.embedding import embed_spans
from noc_core.training.run import CHUNKS_FOLDER, CORPUS_FOLDER, Corpus, RunFolder

log = logging.getLogger(__name__)

MOST_READERS = 64
PORTION_BYTES = 16_000_000  # of text; a smaller portion is hardly worth starting a process
MOST_PORTIONS = 16  # with more, skimming the file would take a task longer than its own work
PACKED_TEXT = 3  # bytes of text in one of a compressed file
HASH_SAMPLE_DOCUMENTS = 20_000
HASH_SAMPLE_TOKENS = 2_000_000
SHARDS_FROM_TOKENS = {0: 1, 100_000: 2, 1_000_000: 4, 4_000_000: 8}
SHARD_TOKENS = 2_000_000
SHARD_NUMBERS = 40_000_000  # in its vectors
PARTITION_SPANS = 50_000
MAX_SHARD_TOKENS = 50_000_000

SizeOf = Callable[[str], int]  # of a file, in bytes


@dataclass(frozen=True)
class Source:
    paths: list[str]
    options: ReadOptions
    text_rules: TextRules
    guide: Guide = NO_GUIDE
    embedder: Embedder | None = None


def default_shards(tokens: int) -> int:
    """Gives a few shards for the cores of one machine, then as many as keep each one's memory small."""
    for_cores = max(shards for least, shards in SHARDS_FROM_TOKENS.items() if tokens >= least)
    return max(for_cores, math.ceil(tokens / SHARD_TOKENS))


def take_fingerprint(run: RunFolder, source: Source, settings: Settings) -> str:
    plan = _vocabulary_plan(run, source, settings, files.size)
    return _fingerprint(
        run.launch(FINGERPRINT, plan, len(plan.groups), Scale(count_reducers(plan.partitions)))
    )


def prepare_corpus(
    run: RunFolder, source: Source, settings: Settings, held_out: int | None, cache_folder: str
) -> Corpus:
    """With `held_out`, takes a hash sample and keeps about that many documents out of the shards."""
    source.guide.check(settings)
    cache = VectorCache(cache_folder, source.embedder.id.digest) if source.embedder else None
    size_of = lru_cache(files.size)  # since each answer is a request on HDFS
    plan = replace(
        _vocabulary_plan(run, source, settings, size_of),
        hashes_texts=held_out is not None,
        embeds=bool(cache),
        samples_sentences=bool(source.guide.aspects),
    )
    counted = _read(run, plan, size_of)
    chunks = [unpack(ChunkSummary, record.payload) for record in counted.under("chunk")]
    rules, dimensions = source.text_rules, _dimensions(source, chunks)
    partitions = [unpack(Terms, record.payload) for record in counted.under("terms")]
    terms = [term for partition in partitions for term in partition.form_counts]
    lexicon, word_counts, connector_counts = build_lexicon(terms, Speller(rules))
    samples = [chunk.sample_texts for chunk in chunks if chunk.sample_texts]
    texts = [text for sample in samples[:: 1 + len(samples) // 20] for text in sample]
    if hint := segmenting_hint(texts, rules) or language_hint(word_counts, connector_counts, rules):
        log.warning(hint)
    read = sum(chunk.documents + chunk.empty_documents for chunk in chunks)
    chunks = [chunk for chunk in chunks if chunk.documents]
    if not chunks:
        raise InputError(
            f"The corpus is empty: of {read:,} documents, none has a word that is not a stop word. "
            "Check the input, --text-field and --language."
        )
    if not word_counts:
        raise InputError("No word occurs often enough to be kept. Lower --min-count, or add documents.")
    check_vocabulary_size(len(terms))
    vocabulary, tokens = list(word_counts), word_counts.total()
    *firsts, total = starts_of([chunk.documents for chunk in chunks]).tolist()
    sample = run.workspace.get(TextSample, counted.under("sample")[0].payload.decode())
    short_texts = {text: count for partition in partitions for text, count in partition.short_texts.items()}
    rules = learn_boilerplate(sample, short_texts, total, rules, lexicon)
    run.note(VOCABULARY, counted, words=len(vocabulary), tokens=tokens)

    spans = sum(chunk.spans for chunk in chunks)
    shards = settings.shards or max(default_shards(tokens), math.ceil(dimensions * spans / SHARD_NUMBERS))
    if tokens / shards > MAX_SHARD_TOKENS:
        raise InputError(
            f"A shard may hold {MAX_SHARD_TOKENS:,} tokens, and there are {tokens:,}. Raise --shards."
        )
    share = None if held_out is None else share_to_hold_out(held_out, total)
    shard_plan = ShardPlan(
        folder=CORPUS_FOLDER,
        scratch=CHUNKS_FOLDER,
        chunks=[chunk.name for chunk in chunks],
        first_documents=firsts,
        text_rules=rules,
        vocabulary=vocabulary,
        word_counts=np.array(list(word_counts.values())),
        lexicon=lexicon,
        shards=shards,
        order=settings.ngram,
        partitions=count_partitions(tokens, run.launcher.reducing_threads),
        hash_sample_share=min(HASH_SAMPLE_DOCUMENTS / total, HASH_SAMPLE_TOKENS / tokens),
        held_out_share=share,
        dimensions=dimensions,
        cache=cache,
        span_partitions=max(run.launcher.reducers or 1, math.ceil(spans / PARTITION_SPANS)),
    )
    reducers = count_reducers(shard_plan.partitions)
    scale = replace(scale_over_shards(tokens, None), reducers=reducers)
    dealt = run.launch(SHARDS, shard_plan, len(chunks), scale)
    counts = shard_plan.word_counts.copy()
    for aside in (unpack(Tally, record.payload) for record in dealt.under("aside")):
        # A word that only boilerplate has stays in the vocabulary, as one of the rarest.
        counts[aside.keys] = (counts[aside.keys] - aside.values).clip(1)
    tokens = int(counts.sum())
    summaries = [unpack(ShardSummary, record.payload) for record in dealt.under("shard")]
    documents = sum(summary.documents for summary in summaries)
    if not documents:
        raise InputError("Every document with a word of the vocabulary is held out. Give --held-out 0.")
    most = max(documents, tokens // (2 * passage_length(tokens)))  # passages, at the least
    if (settings.themes or 0) > most and not settings.kind.fixed_size:
        raise InputError(
            f"--themes {settings.themes} is too many for this corpus. Ask for up to {most:,}, or add text."
        )
    read -= sum(int(record.payload) for record in dealt.under("held_out"))
    run.note(SHARDS, dealt, documents=documents, empty_documents=read - documents, shards=len(summaries))
    log.info(
        f"{documents:,} documents, {tokens:,} tokens, {len(vocabulary):,} words, {len(summaries)} shard(s)"
    )
    if read > documents:
        log.info(
            f"{read - documents:,} empty document(s) left out: "
            "no words, or only stop words, rare ones and boilerplate"
        )
    embedded = (
        embed_spans(run, source.embedder, cache, dealt, reducers) if source.embedder and cache else dealt
    )
    corpus = Corpus(
        fingerprint=_fingerprint(counted),
        options=source.options,
        text_rules=rules,
        vocabulary=vocabulary,
        word_counts=counts.tolist(),
        documents=documents,
        shards=[summary.name for summary in summaries],
        surfaces=[summary.surface for summary in summaries],
        lexicon=run.workspace.put(f"{CORPUS_FOLDER}/lexicon", lexicon, shared=True),
        bridges=[record.payload.decode() for record in dealt.under("bridges")],
        hash_sample=next((record.payload.decode() for record in dealt.under("hash_sample")), None),
        held_out_share=share or 0.0,
        embedder=source.embedder.id if source.embedder else None,
        dimensions=dimensions,
        embeddings=[record.payload.decode() for record in embedded.under("embeddings")],
        cached=[record.payload.decode() for record in embedded.under("cached")],
    )
    return with_aspects(run, corpus, source.guide, counted, source.embedder, cache)


def _dimensions(source: Source, chunks: list[ChunkSummary]) -> int:
    if source.embedder:
        return source.embedder.id.probes.shape[1]
    for chunk in chunks:
        if chunk.dimensions != chunks[0].dimensions:
            raise wrong_dimensions(chunk.place, chunk.dimensions, chunks[0].dimensions)
    return chunks[0].dimensions if chunks else 0


def _vocabulary_plan(run: RunFolder, source: Source, settings: Settings, size_of: SizeOf) -> VocabularyPlan:
    named = [list(pair) for pair in zip(source.paths, name_files(source.paths), strict=True)]
    parts = np.array_split(np.arange(len(named)), min(len(named), MOST_READERS))
    groups = [[named[index] for index in part] for part in parts]
    size = sum(size_of(group[0][0]) * len(group) for group in groups)
    partitions = max(run.launcher.reducers or 1, math.ceil(size / PARTITION_BYTES))
    return VocabularyPlan(
        CHUNKS_FOLDER, groups, source.options, source.text_rules, settings.min_count, partitions
    )


def _read(run: RunFolder, plan: VocabularyPlan, size_of: SizeOf) -> JobResult:
    text = sum(_text_bytes(group[0][0], size_of) * len(group) for group in plan.groups)
    scale = Scale(count_reducers(plan.partitions), needs_processes=text >= 2 * PORTION_BYTES)
    threads = run.launcher.reducing_threads if run.launcher.runner == "inline" else MOST_PORTIONS
    # A cluster's task costs more to start, so it gets more text.
    least_bytes = PORTION_BYTES * (1 if run.launcher.runner in ("inline", "local") else 2)
    plan = _with_portions(plan, min(threads, MOST_PORTIONS), least_bytes, size_of)
    counted = run.launch(VOCABULARY, plan, len(plan.groups), scale)
    check_portions([unpack(PortionSummary, record.payload) for record in counted.under("portion")])
    for record in counted.under("warnings"):
        for message in json.loads(record.payload):
            warn_once(message)
    return counted


def _text_bytes(path: str, size_of: SizeOf) -> int:
    return size_of(path) * (PACKED_TEXT if split_extensions(path)[1] or path.endswith(".parquet") else 1)


def _with_portions(plan: VocabularyPlan, most: int, least_bytes: int, size_of: SizeOf) -> VocabularyPlan:
    """Divides each large file among several units, while there are fewer files than readers."""
    groups, portions = list[list[list[str]]](), dict[str, list[int]]()
    for group in plan.groups:
        path, count = group[0][0], 1
        if len(plan.groups) < MOST_READERS and is_divisible(path, plan.options):
            size, count = size_of(path), min(max(_text_bytes(path, size_of) // least_bytes, 1), most)
            portions |= {str(len(groups) + number): [number, count, size] for number in range(count)}
        groups += [group] * count
    return replace(plan, groups=groups, portions=portions)


def _fingerprint(result: JobResult) -> str:
    return hashlib.sha256(b"".join(record.payload for record in result.under("fingerprint"))).hexdigest()
