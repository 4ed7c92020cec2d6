"""Turns a chain's last state into a model, whose n-grams never pass through the driver's memory at once."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from noc_core.arrays import Array, Tally, pair_keys, split_keys, sum_by
from noc_core.corpus.passages import passage_length
from noc_core.evaluation.coherence import pairs_to_count
from noc_core.filesystems import files
from noc_core.inference.calibration import LeafSample, calibrate, sample_share
from noc_core.inference.classifier import CutDocuments
from noc_core.jobs.partitions import count_partitions, scale_over_shards, topic_bounds
from noc_core.jobs.phases import JobResult, Record, total_of
from noc_core.jobs.summary_phase import SUMMARY, Section, SummaryPlan
from noc_core.meaning.centroids import VectorSums
from noc_core.model.leaf_words import Calibration, LeafWords
from noc_core.model.model import Model
from noc_core.model.seed_use import GuideSeeds, SeedUse
from noc_core.model.settings import Settings
from noc_core.model.usage import WordUsage
from noc_core.phrases.stretches import CommonStretches, stretch_limits
from noc_core.phrases.table import PhraseTable, tabulate
from noc_core.randomness import Purpose, generator, kernel_seeds
from noc_core.sampling import updates
from noc_core.sampling.tidying import tidy
from noc_core.storage.blocks import Block, unpack
from noc_core.storage.encoding import Reread, Sections
from noc_core.text.lexicon import Lexicon
from noc_core.text.spelling import Speller
from noc_core.training.run import SUMMARY_FOLDER, ChainState, Corpus, RunFolder

LISTED_TOKENS = 16_000_000  # a topic lists a word that it has once in so many of the corpus


class Finished(NamedTuple):
    model: Model  # which lasts until the run is next saved
    pins: Array  # [pin]: its topic, or -1
    documents: CutDocuments | None  # a sample of the corpus


def finish(
    run: RunFolder,
    corpus: Corpus,
    settings: Settings,
    state: ChainState,
    guide: GuideSeeds | None,
    document_share: float,
    last: Calibration | None,
) -> Finished:
    sizes = state.words.topic_sizes(len(state.parameters.tree))
    homes = _homes(corpus, settings, state, sizes)
    parameters, new_numbers = tidy(
        updates.mean_parameters(state.parameters, state.documents, state.words),
        sum_by(homes, sizes, len(sizes)),
        keep_first_level=bool(settings.themes) or settings.kind.fixed_size,
    )
    new_numbers = new_numbers[homes]
    tree, (topics, words) = parameters.tree, split_keys(state.words.leaders.keys)
    sizes = sum_by(new_numbers[sizes > 0], sizes[sizes > 0], len(tree))
    plan = SummaryPlan(
        folder=SUMMARY_FOLDER,
        shards=corpus.for_tasks(),
        assignments=state.assignments,
        surfaces=corpus.surfaces,
        lexicon=corpus.lexicon,
        bridges=corpus.bridges,
        parameters=parameters,
        new_numbers=new_numbers,
        seeds=kernel_seeds(generator(settings.seed, state.step, Purpose.SEATING, 1), len(tree)),
        bounds=topic_bounds(parameters, corpus.tokens),
        least_listed=math.ceil(corpus.tokens / LISTED_TOKENS),
        stretch_limits=stretch_limits(sizes),
        text_rules=corpus.text_rules,
        guide=guide,
        pairs=pairs_to_count(
            Tally.of(pair_keys(new_numbers[topics], words), state.words.leaders.values), tree
        ),
        partitions=count_partitions(corpus.tokens, run.launcher.reducing_threads)
        if settings.ngram > 1
        else 0,
        seed=settings.seed,
        passage_share=sample_share(corpus.documents, corpus.tokens),
        document_share=document_share,
    )
    result = run.launch(SUMMARY, plan, len(corpus.shards), scale_over_shards(corpus.tokens, settings.shards))
    leaf_words = LeafWords.join(_blocks(run, result, "leaf_words", LeafWords))
    (sample,), sums = (
        _blocks(run, result, "passages", LeafSample),
        _blocks(run, result, "vector_sums", VectorSums),
    )
    calibration = calibrate(
        leaf_words, np.array(corpus.word_counts), tree, sample, sums[0] if sums else None, last
    )
    phrases = _phrases(run, corpus, plan, _named(run, result, "stretches"))
    sections = [unpack(Section, record.payload) for record in result.under("section")]
    model = Model(
        settings=replace(settings, sweeps=state.sweeps, shards=len(corpus.shards)),
        vocabulary=corpus.vocabulary,
        text_rules=corpus.text_rules,
        parameters=parameters,
        sizes=sizes,
        tokens=Tally.join(_blocks(run, result, "tokens", Tally)),
        sections=Sections(
            [section.size for section in sections],
            [section.name.rpartition("-")[2] for section in sections],
            Reread(files.read, [files.join(run.work, section.name) for section in sections]),
        ),
        ids=np.arange(len(tree)),
        documents=corpus.documents,
        cooccurrence=unpack(Tally, result.under("pairs")[0].payload),
        phrases=phrases,
        usage=WordUsage.join(_blocks(run, result, "usage", WordUsage)),
        seed_use=next(iter(_blocks(run, result, "seed_use", SeedUse)), None),
        aspects=corpus.aspects,
        leaf_words=leaf_words,
        calibration=calibration,
        meaning=sums[0].meaning(corpus.embedder) if sums else None,
    )
    run.note(SUMMARY, result)
    documents = _blocks(run, result, "documents", CutDocuments)
    return Finished(model, np.append(new_numbers, [-1])[state.pinned], documents[0] if documents else None)


def _homes(corpus: Corpus, settings: Settings, state: ChainState, sizes: Array) -> Array:
    """Gives each topic itself, or its parent if the sweeps have left a leaf with under half a passage."""
    tree = state.parameters.tree
    passage = min(corpus.tokens / corpus.documents, passage_length(corpus.tokens))
    is_drained = (tree.child_counts() == 0) & (tree.parents >= 0) & (sizes > 0) & (sizes < passage / 2)
    if settings.themes or settings.kind.flat:
        is_drained &= tree.parents > 0
    is_drained[state.pinned[state.pinned >= 0]] = False
    return np.where(is_drained, tree.parents, np.arange(len(tree)))


def _phrases(run: RunFolder, corpus: Corpus, plan: SummaryPlan, found: list[Record]) -> PhraseTable:
    if not found:
        return PhraseTable.empty()
    stretches = total_of(CommonStretches, found, partial(CommonStretches.total, limits=plan.stretch_limits))
    lexicon = run.workspace.get(Lexicon, plan.lexicon, shared=True)
    return tabulate(stretches, lexicon, Speller(corpus.text_rules))


def _blocks(run: RunFolder, result: JobResult, key: str, cls: type[Block]) -> list[Block]:
    return [unpack(cls, record.payload) for record in _named(run, result, key)]


def _named(run: RunFolder, result: JobResult, key: str) -> list[Record]:
    """Gives the blocks that those records name."""
    return [replace(each, content=files.join(run.work, each.payload.decode())) for each in result.under(key)]
