"""A run's folder: its checkpoint, its metrics, and the jobs that move it on."""

import json
import time
import uuid
from dataclasses import dataclass, field, replace
from typing import Any

from noc_core.arrays import Array
from noc_core.aspects.aspects import Aspects
from noc_core.corpus.hash_sample import HashSample
from noc_core.corpus.shard import Shard
from noc_core.errors import InputError
from noc_core.filesystems import files
from noc_core.jobs.phases import JobResult, Launcher, Phase, Scale, Workspace
from noc_core.jobs.shard_passages import Shards
from noc_core.meaning.embedder import EmbedderId
from noc_core.meaning.vectors import Embeddings
from noc_core.model.parameters import Parameters
from noc_core.model.settings import Settings
from noc_core.phrases.bridges import WordPairs
from noc_core.reading.readers import ReadOptions
from noc_core.sampling.sampler import Assignments
from noc_core.sampling.shared_counts import SharedCounts
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics
from noc_core.storage.blocks import Block, pack, unpack
from noc_core.storage.layout import (
    CHECKPOINT_FILE,
    INDEX_FILE,
    METRICS_FILE,
    MODEL_FILE,
    WORK_FOLDER,
    clear_work,
)
from noc_core.storage.schema import stored_as
from noc_core.text.lexicon import Lexicon
from noc_core.text.surface import SurfaceText
from noc_core.text.text_rules import TextRules
from noc_core.tree_search.placement import Placement
from noc_core.tree_search.proposal import TreeProposal
from noc_core.tree_search.subtree import Subtree

CHUNKS_FOLDER, CORPUS_FOLDER, SUMMARY_FOLDER = "chunks", "corpus", "summary"


@stored_as("corpus")
@dataclass(frozen=True)
class Corpus:
    fingerprint: str
    options: ReadOptions
    text_rules: TextRules
    vocabulary: list[str]  # commonest first
    word_counts: list[int]
    documents: int  # with at least one word of the vocabulary
    shards: list[str]
    surfaces: list[str]  # [shard]
    lexicon: str
    bridges: list[str]  # [partition]
    hash_sample: str | None = None  # drawn only for a store
    held_out_share: float = 0.0  # documents with a lower content hash are in no shard
    embedder: EmbedderId | None = None
    dimensions: int = 0  # of its vectors
    embeddings: list[str] = field(default_factory=list)  # [shard], if the corpus has vectors
    cached: list[str] = field(default_factory=list)  # the tables of the cache that hold all of those
    aspects: Aspects | None = None

    @property
    def tokens(self) -> int:
        return sum(self.word_counts)

    def for_tasks(self) -> Shards:
        return Shards(self.shards, self.embeddings, self.tokens)


@dataclass(frozen=True)
class ChainState:
    """The sampler after a job. The next job follows from this and the settings alone."""

    step: int
    sweeps: int
    merged_at: int | None  # sweeps done at the last MergeTopic; None if the tree came from another corpus
    parameters: Parameters
    documents: DocumentStatistics
    words: WordStatistics
    assignments: list[str]
    counts: list[str]  # shared; if there are none, the next job counts them
    pinned: Array  # [pin]: its leaf, or -1; see `Pins`


@stored_as("checkpoint")
@dataclass(frozen=True)
class Checkpoint:
    settings: Settings
    corpus: str
    metrics: list[dict[str, Any]]
    chain: ChainState | None = None
    proposal: TreeProposal | None = None  # that the tokens have yet to follow
    published: bool = False  # the model file holds this very state
    guide: str = ""  # its digest


class RunFolder:
    """Use it only while holding the folder's lock."""

    def __init__(self, folder: str, launcher: Launcher) -> None:
        self.folder, self.launcher = folder, launcher
        self.model_path = files.join(folder, MODEL_FILE)
        self.work = files.join(folder, WORK_FOLDER)
        self.workspace = Workspace(self.work, launcher.memcached)
        self.metrics: list[dict[str, Any]] = []
        self._noted_at = time.perf_counter()

    def load(self) -> Checkpoint | None:
        path = files.join(self.folder, CHECKPOINT_FILE)
        if not files.exists(path):
            return None
        try:
            checkpoint = unpack(Checkpoint, files.read(path), path)
        except InputError as error:
            raise InputError(f"{error} Or train into a new folder.") from None
        self.metrics = list(checkpoint.metrics)
        return checkpoint

    def save(self, checkpoint: Checkpoint) -> None:
        """Makes this the point to resume from, and then deletes what only earlier points needed."""
        files.publish(
            files.join(self.folder, CHECKPOINT_FILE), pack(replace(checkpoint, metrics=self.metrics))
        )
        files.publish(files.join(self.folder, METRICS_FILE), self.metrics_lines())
        needed, chain = {CORPUS_FOLDER}, checkpoint.chain
        if chain:
            needed.add(step_folder(chain.step))
        if checkpoint.proposal:
            needed.update(name.partition("/")[0] for name in checkpoint.proposal.subtrees)
        clear_work(self.work, needed)

    def read_corpus(self, checkpoint: Checkpoint) -> Corpus:
        return self._completed(self.workspace.get(Corpus, checkpoint.corpus))

    def _completed(self, corpus: Corpus) -> Corpus:
        """A run of format 1 kept only its shards' words, so those stand for the text as it was written."""
        if corpus.lexicon:
            return corpus
        get, put = self.workspace.get, self.workspace.put
        surfaces = (SurfaceText.of(get(Shard, name).documents) for name in corpus.shards)
        return replace(
            corpus,
            surfaces=[put(f"{CORPUS_FOLDER}/wording", surface) for surface in surfaces],
            lexicon=put(f"{CORPUS_FOLDER}/lexicon", Lexicon.of(corpus.vocabulary), shared=True),
        )

    def verify(self, checkpoint: Checkpoint) -> Corpus:
        """Raises InputError unless every block that the checkpoint needs is whole."""

        def read(cls: type[Block], name: str) -> Block:
            path = files.join(self.work, name)
            if not files.exists(path):
                raise InputError(f"{path} is missing. Restore it from a copy.")
            return unpack(cls, files.read(path), path)

        corpus, chain = self._completed(read(Corpus, checkpoint.corpus)), checkpoint.chain
        needed: dict[type, list[str]] = {
            Shard: corpus.shards,
            Embeddings: corpus.embeddings,
            SurfaceText: corpus.surfaces,
            Lexicon: [corpus.lexicon],
            WordPairs: corpus.bridges,
            HashSample: [corpus.hash_sample] if corpus.hash_sample else [],
            Assignments: chain.assignments if chain else [],
            SharedCounts: chain.counts if chain else [],
            Subtree: list(filter(None, checkpoint.proposal.subtrees)) if checkpoint.proposal else [],
            Placement: checkpoint.proposal.placements if checkpoint.proposal else [],
        }
        for cls, names in needed.items():
            for name in names:
                read(cls, name)
        return corpus

    def metrics_lines(self) -> bytes:
        return "".join(json.dumps(line) + "\n" for line in self.metrics).encode()

    def launch(self, phase: Phase, plan: Any, units: int, scale: Scale) -> JobResult:
        # A name of its own keeps a job that outlived its driver from writing into this one's output.
        scratch = f"job-{phase.name}-{uuid.uuid4().hex[:12]}"
        plan_name = self.workspace.put(f"{scratch}/plan", plan, shared=True)
        result = self.launcher.run(phase, self.work, files.join(self.work, scratch), plan_name, units, scale)
        files.remove(files.join(self.work, scratch))
        for record in result.under("refusal"):
            raise InputError(record.payload.decode())
        for name, value in self.workspace.shared.counters.items():
            result.counters[name] = result.counters.get(name, 0) + value
        self.workspace.shared.counters.clear()
        return result

    def note(self, phase: Phase, result: JobResult, **figures: Any) -> None:
        """Adds a job's line to the metrics. Its seconds include the driver's work since the last line."""
        began, self._noted_at = self._noted_at, time.perf_counter()
        line = {"job": phase.name, "seconds": round(self._noted_at - began, 3), **figures, **result.counters}
        self.metrics.append(line)


def step_folder(step: int) -> str:
    return f"step-{step:06}"


def check_usable(folder: str) -> None:
    """Refuses a place where training would overwrite something that it did not write."""
    if files.exists(folder) and not files.is_folder(folder):
        raise InputError(f"{folder} is a file, and a run needs a folder. Choose another -o.")
    names = files.list_folder(folder)
    if INDEX_FILE in names:
        raise InputError(f"{folder} is a store. Use `noc retrain`, or choose another -o.")
    if CHECKPOINT_FILE not in names:
        for name in {MODEL_FILE, METRICS_FILE}.intersection(names):
            raise InputError(
                f"{folder} holds a {name} but no run to resume. Choose another -o, or move it away."
            )
