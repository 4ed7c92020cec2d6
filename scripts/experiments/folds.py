"""The parts that hold out whole documents: NOC's Figure 5 and CRF-BC's Table 1."""

import math
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from noc_core.arrays import Array
from noc_core.evaluation.held_out import evaluate
from scripts.experiments.claims import lower_perplexity, within
from scripts.experiments.samples import CORPORA, SEED, SEEDS, Study, sample, train_to, unlabelled
from scripts.experiments.sizes import Sizes, chosen_sizes
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.page import NOT_RUN, mean_and_range, plot, shown, table
from scripts.measure.protocols import FOLDS, random_splits

SHARDS = (1, 8, 32)
SHARD_TOLERANCE = 1.02
OVERLAP = 25 / 75  # test documents over training ones
RIVALS = ("lda", "btm", "ldacol", "tng", "ntseg", "hdp", "nhdp")  # the paper's
OURS = ("crf-bc", "noc", "noc-buddy")


def score_fold(
    scratch: Path, corpus: Path, fold: int, stops: list[int], tokens: int | None = None, **options: Any
) -> dict[str, Any]:
    documents = [runs for _, runs in sample(corpus, tokens)]
    train, test = ([documents[row] for row in rows] for rows in random_splits(len(documents), SEED)[fold])
    scores = [evaluate(model, unlabelled(test)) for model in train_to(scratch, train, stops, **options)]
    return scores[-1] | {"perplexities": [score["perplexity"] for score in scores]}


def _fold_runs(lab: Lab, study: Study, models: Sizes) -> dict[tuple[str, str], list[Result]]:
    """The first split is scored half-way too, which shows whether the runs are long enough."""
    halves = sorted({math.ceil(study.long_sweeps / 2), study.long_sweeps})
    tasks = {
        (corpus, model, fold): None
        if topics and math.isnan(topics)
        else Task(
            score_fold,
            **study.sample_of(corpus),
            fold=fold,
            stops=[study.long_sweeps] if fold else halves,
            model=model,
            topics=topics,
        )
        for ((corpus, model), topics), fold in product(models.items(), range(FOLDS))
    }
    runs = lab.results(tasks)
    return {(corpus, model): [runs[corpus, model, fold] for fold in range(FOLDS)] for corpus, model in models}


def _figures(runs: list[Result], name: str) -> Array:
    return np.array([run[name] for run in runs], float)


def convergence(lab: Lab, study: Study) -> list[str]:
    stops = sorted({math.ceil(share * study.long_sweeps) for share in (0.05, 0.1, 0.25, 0.5, 0.75, 1)})
    runs = lab.results(
        {
            (corpus, shards, seed): Task(
                score_fold,
                **study.sample_of(corpus),
                fold=0,
                stops=stops,
                model="noc",
                shards=shards,
                seed=seed,
            )
            for corpus, shards, seed in product(CORPORA, SHARDS, SEEDS)
        }
    )
    missing = [math.nan] * len(stops)
    curves = {  # each is [seed, stop]
        name: np.array([runs[(*name, seed)].get("perplexities", missing) for seed in SEEDS])
        for name in product(CORPORA, SHARDS)
    }
    rows = [
        [
            "Perplexity on one shard",
            *(mean_and_range(curves[corpus, 1][:, -1].tolist()) for corpus in CORPORA),
        ]
    ]
    for shards in SHARDS[1:]:
        ratios = [curves[corpus, shards] / curves[corpus, 1] for corpus in CORPORA]
        for claim, first in [("end as well", -1), ("converge as fast", 0)]:
            cells = [within(ratio[:, first:].max(axis=1), SHARD_TOLERANCE) for ratio in ratios]
            rows.append([f"{shards} shards {claim}", *cells])
    panels = {
        corpus: {
            f"{shards} shard(s)": list(zip(stops, curves[corpus, shards].mean(axis=0), strict=True))
            for shards in SHARDS
        }
        for corpus in CORPORA
    }
    return [
        table(["The paper's claim (over one shard)", *CORPORA], rows),
        plot(lab.plots / "convergence.png", panels, "sweeps", "perplexity"),
        str(study),
    ]


def folds(lab: Lab, study: Study) -> list[str]:
    models = (*RIVALS, "pdlda", *OURS)
    runs = _fold_runs(lab, study, chosen_sizes(lab, study, models))
    scores = {name: _figures(each, "perplexity") for name, each in runs.items()}

    def cell(corpus: str, model: str) -> str:
        values, topics = scores[corpus, model], _figures(runs[corpus, model], "topics") - 1  # less the root
        if not all(runs[corpus, model]):
            return NOT_RUN
        return f"{values.mean():,.0f} ± {values.std(ddof=1):.0f} ({topics.mean():.0f})"

    judged = [
        [
            f"{model} beats {rival}",
            *(lower_perplexity(scores[corpus, model], scores[corpus, rival], OVERLAP) for corpus in CORPORA),
        ]
        for model, rival in [*product(["crf-bc"], RIVALS), *product(OURS, ["pdlda"])]
    ]
    rows = [[model, *(cell(corpus, model) for corpus in CORPORA)] for model in models]
    curves = np.array([each[0]["perplexities"] for each in runs.values() if each[0]] or [[math.nan]])
    changes = np.quantile(curves[:, -1] / curves[:, 0] - 1, [0, 0.5, 1])
    least, typical, most = (shown(change, "+.1%") for change in changes)
    return [
        table(["Claim (ratio)", *CORPORA], judged),
        table(["Perplexity ± deviation (topics)", *CORPORA], rows),
        f"On the first split, the second half of the sweeps changed perplexity by {typical} in the median "
        f"run, and by {least} to {most} in all.",
        str(study),
    ]
