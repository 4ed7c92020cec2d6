"""Our `tng` beside MALLET's TopicalNGrams, which was written by others from the same definition."""

import json
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from noc_core.arrays import Tally
from noc_core.corpus.shard import Shard
from noc_core.evaluation.held_out import evaluate
from noc_core.model.model import Model
from noc_core.model.parameters import Parameters
from noc_core.randomness import kernel_seeds
from noc_core.sampling.hyperparameters import draw_hyperparameters
from noc_core.sampling.restaurants import Restaurants
from noc_core.sampling.sampler import Assignments, build_sampler, count_ngrams, load_counts
from noc_core.sampling.shared_counts import SharedCounts
from noc_core.sampling.sufficient_statistics import DocumentStatistics, WordStatistics
from noc_core.sampling.updates import mean_parameters
from scripts.bench.mallet import run_mallet
from scripts.experiments.samples import CORPORA, SEED, Study, sample, train_to, unlabelled
from scripts.measure.lab import Lab, Task
from scripts.measure.page import shown, table
from scripts.measure.protocols import encode, random_splits

TOPICS, COMPARED_BIGRAMS, FITTING_ROUNDS = 50, 200, 20


def compare(scratch: Path, corpus: Path, sweeps: int, tokens: int | None = None) -> dict[str, Any]:
    documents = sample(corpus, tokens)
    train, test = ([documents[row][1] for row in rows] for rows in random_splits(len(documents), SEED)[0])
    (ours,) = train_to(scratch, train, [sweeps], model="tng", topics=TOPICS)
    encoded = encode(train, {word: number for number, word in enumerate(ours.vocabulary)})
    shard = Shard.of(encoded.select(np.flatnonzero(np.diff(encoded.document_starts))), 2)
    even = _with_even_priors(ours.parameters)
    states = {"ours": _our_state(shard, sweeps, even), "theirs": _mallets_state(scratch, shard, sweeps, even)}
    figures, commonest = {}, []
    for name, state in states.items():
        model = _as_model(ours, shard, state)
        bigrams = Tally.total([seating.counts.bigrams() for seating in model.seatings()])
        commonest.append(bigrams.keys[np.argsort(-bigrams.values, kind="stable")[:COMPARED_BIGRAMS]])
        figures[f"{name} perplexity"] = evaluate(model, unlabelled(test))["perplexity"]
        figures[f"{name} linked"] = bigrams.values.sum() / model.sizes.sum()
    return figures | {"shared": np.isin(commonest[0], commonest[1]).mean()}


def _with_even_priors(learnt: Parameters) -> Parameters:
    """As strong as the learnt ones, but the same for every topic and word, as MALLET's must be."""
    weights = learnt.tree.shares_among_siblings(np.ones(len(learnt.tree)))
    return replace(learnt, weights=weights, base=np.full(len(learnt.base), 1 / len(learnt.base)))


def _our_state(shard: Shard, sweeps: int, parameters: Parameters) -> Assignments:
    """The sampler alone, from a random start as MALLET's is."""
    random, later = np.random.default_rng(SEED), shard.documents.places() > 0
    links = random.integers(2, size=len(later), dtype=np.uint8) * later
    state = Assignments(random.integers(1, len(parameters.tree), len(later), np.int32), links)
    seated = Restaurants.with_fewest_tables(count_ngrams(shard, parameters, state), parameters)
    counts = load_counts(shard, parameters, [SharedCounts.of(seated, parameters.kind)])
    sampler = build_sampler(shard, parameters, counts, state)
    for seed in kernel_seeds(random, sweeps):
        sampler.sweep(seed)
    return state


def _mallets_priors(ours: Parameters) -> list[float]:
    word, unused = ours.hyper.concentrations[0] / len(ours.base), 0.0
    return [ours.hyper.choice_concentrations[0], word, ours.bigram_prior(), unused, *ours.hyper.switch_prior]


def _mallets_state(scratch: Path, shard: Shard, sweeps: int, ours: Parameters) -> Assignments:
    runs = np.split(shard.documents.words.astype(str), shard.documents.run_starts[1:-1])
    starts, source = shard.documents.document_starts, scratch / "numbers.jsonl"
    source.write_text(
        "".join(
            json.dumps({"tokens": [run.tolist() for run in runs[first:end]]}) + "\n"
            for first, end in pairwise(starts)
        )
    )
    run_mallet(scratch, source, "ngrams", TOPICS, sweeps, scratch / "state", *_mallets_priors(ours))
    topics, links = np.loadtxt(scratch / "state", np.int32, usecols=(-2, -1)).T
    return Assignments(topics + 1, (links * (shard.documents.places() > 0)).astype(np.uint8))


def _as_model(ours: Model, shard: Shard, state: Assignments) -> Model:
    """That state's counts, with priors fitted to them as ours are."""
    random, parameters = np.random.default_rng(SEED), ours.parameters
    counts = count_ngrams(shard, parameters, state)
    for _ in range(FITTING_ROUNDS):
        seated = Restaurants.draw(counts, parameters, kernel_seeds(random, len(parameters.tree)))
        evidence = (
            DocumentStatistics.of(shard.documents, state, parameters, random),
            WordStatistics.of(seated, parameters.kind),
        )
        parameters = mean_parameters(
            replace(parameters, hyper=draw_hyperparameters(parameters, *evidence, random)), *evidence
        )
    return replace(ours, parameters=parameters).with_seatings([seated.seating()])


def mallet(lab: Lab, study: Study) -> list[str]:
    runs = lab.results(
        {corpus: Task(compare, **study.sample_of(corpus), sweeps=study.long_sweeps) for corpus in CORPORA}
    )

    def both(figure: str, form: str) -> list[str]:
        return [
            " / ".join(shown(run[f"{side} {figure}"], form) for side in ("ours", "theirs"))
            for run in runs.values()
        ]

    rows = [
        ["Perplexity", *both("perplexity", ",.0f")],
        ["Words that are linked", *both("linked", ".1%")],
        [
            f"Of the {COMPARED_BIGRAMS} commonest links, in both",
            *(shown(run["shared"], ".0%") for run in runs.values()),
        ],
    ]
    return [table(["Ours / MALLET's", *CORPORA], rows), str(study)]
