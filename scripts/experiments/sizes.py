"""The number of topics of each model that must be told one, chosen on validation documents."""

import math
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Any

from noc_core.evaluation.held_out import evaluate
from noc_core.model.kinds import MODEL_KINDS
from scripts.experiments.samples import CORPORA, SEED, Study, sample, train_to, unlabelled
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.page import shown, table
from scripts.measure.protocols import random_splits

TOPIC_COUNTS = (12, 25, 50, 100, 200, 400, 800)
FIXED_MODELS = [name for name, kind in MODEL_KINDS.items() if kind.fixed_size]

Sizes = dict[
    tuple[str, str], float | None
]  # (corpus, model) -> None if it learns its size, NaN if not known yet


def validate(
    scratch: Path, corpus: Path, sweeps: int, tokens: int | None = None, **options: Any
) -> dict[str, Any]:
    """The first split's training documents are split again, in the same proportion."""
    documents = sample(corpus, tokens)
    kept = random_splits(len(documents), SEED)[0][0]
    train, tuning = ([documents[row][1] for row in kept[rows]] for rows in random_splits(len(kept), SEED)[0])
    (model,) = train_to(scratch, train, [sweeps], **options)
    return evaluate(model, unlabelled(tuning))


def _trials(lab: Lab, study: Study, models: Sequence[str]) -> dict[tuple[str, str, int], Result]:
    return lab.results(
        {
            (corpus, model, topics): Task(
                validate, **study.sample_of(corpus), sweeps=study.long_sweeps, model=model, topics=topics
            )
            for corpus, model, topics in product(CORPORA, models, TOPIC_COUNTS)
            if model in FIXED_MODELS
        }
    )


def chosen_sizes(lab: Lab, study: Study, models: Sequence[str]) -> Sizes:
    trials, chosen = _trials(lab, study, models), Sizes.fromkeys(product(CORPORA, models))
    for corpus, model in product(CORPORA, set(models).intersection(FIXED_MODELS)):
        scores = {topics: trials[corpus, model, topics]["perplexity"] for topics in TOPIC_COUNTS}
        chosen[corpus, model] = (
            math.nan if math.isnan(sum(scores.values())) else min(scores, key=scores.__getitem__)
        )
    return chosen


def sizes(lab: Lab, study: Study) -> list[str]:
    trials, rows = _trials(lab, study, FIXED_MODELS), []
    for (corpus, model), chosen in chosen_sizes(lab, study, FIXED_MODELS).items():
        cells = {topics: shown(trials[corpus, model, topics]["perplexity"]) for topics in TOPIC_COUNTS}
        rows.append(
            [corpus, model, *(f"**{cell}**" if size == chosen else cell for size, cell in cells.items())]
        )
    return [table(["Corpus", "Model", *map(str, TOPIC_COUNTS)], rows, 2), str(study)]
