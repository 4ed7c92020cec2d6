"""NOC's Figure 4 and Table 5, which share their runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice, product
from operator import itemgetter
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from noc_core.inference.fitting import DocumentFitter
from noc_core.inference.model_predictor import predictor_of
from scripts.experiments import retrieval
from scripts.experiments.claims import higher_score, lower_perplexity
from scripts.experiments.samples import CORPORA, MIN_COUNT, SEED, Study, sample, shuffled, train_to
from scripts.experiments.sizes import FIXED_MODELS, TOPIC_COUNTS
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.page import plot, shown, table
from scripts.measure.protocols import (
    MaskedDocument,
    averaged_perplexity,
    encode,
    hidden_probabilities,
    hide_words,
)

RIVALS = ("pdlda", "ntseg")  # which must be told their size
MODELS = (*RIVALS, "hdp", "noc-dp", "noc", "noc-buddy")  # the paper's, and our default
PAIRS = 20  # the hidden words are scored in this many parts, to tell a difference from chance

Runs = dict[tuple[str, str, int | None], Result]  # by corpus, model and the size that it was given
Best = dict[tuple[str, str], Result]  # by corpus and model


def _masked(corpus: Path, tokens: int | None) -> tuple[list[MaskedDocument], list[str | None]]:
    """The whole sample, and the labels of its first half, which is scored and searched."""
    labels, documents = zip(*sample(corpus, tokens), strict=True)
    return hide_words(documents, SEED), list(labels[: len(labels) // 2])


def pick_queries(scratch: Path, corpus: Path, tokens: int | None = None) -> dict[str, Any]:
    """From the whole corpus but the searched documents. Also runs BM25, which needs no model."""
    masked, labels = _masked(corpus, tokens)
    counts = Counter(word for document in masked for run in document.visible for word in run)
    known = {word for word, count in counts.items() if count >= MIN_COUNT}
    queries = retrieval.choose_queries(islice(shuffled(corpus), len(labels), None), labels, known)
    scores = retrieval.bm25([document.visible for document in masked[: len(labels)]], queries)
    return {"queries": queries, "documents": len(labels), "by_bm25": retrieval.judge(scores, labels, queries)}


def score_hidden(
    scratch: Path,
    corpus: Path,
    sweeps: int,
    queries: Sequence[retrieval.Query],
    tokens: int | None = None,
    **options: Any,
) -> dict[str, Any]:
    masked, labels = _masked(corpus, tokens)
    visible, half = [document.visible for document in masked], len(labels)
    scored, tuning = [], []
    for model in train_to(scratch, visible, [math.ceil(0.8 * sweeps), sweeps], **options):
        encoded = encode(visible, {word: number for number, word in enumerate(model.vocabulary)})
        mixes = np.array(list(DocumentFitter(predictor_of(model), encoded).mixes()))
        scored.append(hidden_probabilities(model, masked[:half], mixes[:half]))
        tuning.append(hidden_probabilities(model, masked[half:], mixes[half:]))
    searched = encoded.select(np.arange(half))
    rankings = retrieval.likelihoods(model, searched, mixes[:half], queries) if queries else {}
    return {
        "perplexity": averaged_perplexity(scored),
        "parts": [averaged_perplexity(list(part)) for part in np.array_split(np.array(scored), PAIRS, 1)],
        "validation": averaged_perplexity(tuning),
        "scored": len(scored[0]),
        "topics": int((model.sizes > 0).sum()),
        **{name: retrieval.judge(scores, labels, queries) for name, scores in rankings.items()},
    }


def _queries(lab: Lab, study: Study) -> dict[str, Result]:
    return lab.results({corpus: Task(pick_queries, **study.sample_of(corpus)) for corpus in CORPORA})


def _task(study: Study, corpus: str, picked: Result, **options: Any) -> Task | None:
    settings = {**study.sample_of(corpus), "sweeps": study.long_sweeps, "queries": picked["queries"]}
    return Task(score_hidden, **settings, **options) if picked else None


def _runs(lab: Lab, study: Study, models: Sequence[str]) -> Runs:
    return lab.results(
        {
            (corpus, model, topics): _task(study, corpus, picked, model=model, topics=topics)
            for (corpus, picked), model in product(_queries(lab, study).items(), models)
            for topics in (TOPIC_COUNTS if model in FIXED_MODELS else [None])
        }
    )


def _at_our_size(lab: Lab, study: Study, best: Best) -> Best:
    """The rivals with as many topics as noc learnt. What differs then is the model alone."""
    picked = _queries(lab, study)
    return lab.results(
        {
            (corpus, rival): _task(study, corpus, picked[corpus], model=rival, topics=ours["topics"])
            if (ours := best[corpus, "noc"])
            else None
            for corpus, rival in product(CORPORA, RIVALS)
        }
    )


def _best_of(runs: Runs) -> Best:
    """Each model at the size that does best on the unscored half of the documents."""
    tried = defaultdict(list)
    for (corpus, model, _), run in runs.items():
        tried[corpus, model].append(run)
    return {
        name: min(each, key=itemgetter("validation")) if all(each) else Result()
        for name, each in tried.items()
    }


def perplexity(lab: Lab, study: Study) -> list[str]:
    runs = _runs(lab, study, MODELS)
    best = _best_of(runs)
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {corpus: {} for corpus in CORPORA}
    for (corpus, model, topics), run in runs.items():
        panels[corpus].setdefault(model, []).append((topics or run["topics"], run["perplexity"]))
    rows = [
        [
            model,
            *(f"{shown(best[c, model]['perplexity'])} ({shown(best[c, model]['topics'])})" for c in CORPORA),
        ]
        for model in MODELS
    ]
    rows.append(["Hidden words scored", *(shown(best[corpus, "noc"]["scored"]) for corpus in CORPORA)])
    equals = _at_our_size(lab, study, best)
    claims = {
        "NOC beats HDP": (best, "hdp"),
        "NOC beats PDLDA": (best, "pdlda"),
        "NOC beats NTSeg": (best, "ntseg"),
        "NOC beats NOC_d": (best, "noc-dp"),
        "With as many topics, NOC beats PDLDA": (equals, "pdlda"),
        "With as many topics, NOC beats NTSeg": (equals, "ntseg"),
    }
    judged = [
        [claim, *(lower_perplexity(best[c, "noc"]["parts"], others[c, rival]["parts"]) for c in CORPORA)]
        for claim, (others, rival) in claims.items()
    ]
    return [
        table(["Claim (ratio)", *CORPORA], judged),
        table(["Perplexity (topics)", *CORPORA], rows),
        plot(lab.plots / "perplexity.png", panels, "topics", "perplexity"),
        str(study),
    ]


def queries(lab: Lab, study: Study) -> list[str]:
    picked, best = _queries(lab, study), _best_of(_runs(lab, study, (*RIVALS, "noc", "noc-buddy")))

    def scores(run: Result, measure: str, ranking: str = "by_topics") -> list[float]:
        return run.get(ranking, {}).get(measure, [math.nan])

    rankings = {"BM25": (picked, "by_bm25")}
    for name, model, ranking in [
        ("pdlda", "pdlda", "by_topics"),
        ("ntseg", "ntseg", "by_topics"),
        ("noc", "noc", "by_topics"),
        ("noc-buddy", "noc-buddy", "by_topics"),
        ("`noc search`, noc-buddy", "noc-buddy", "by_search"),
    ]:
        rankings[name] = {corpus: best[corpus, model] for corpus in CORPORA}, ranking
    rows, judged = [], []
    for length, kind in retrieval.LENGTHS.items():
        measures = [f"{kind} precision", f"{kind} recall"]
        for name, (runs, ranking) in rankings.items():
            cells = [
                " / ".join(shown(mean(scores(run, m, ranking)), ".2f") for m in measures)
                for run in runs.values()
            ]
            rows.append([kind, name, *cells])
        counts = [
            sum(len(query) == length + 1 for query in run.get("queries", [])) for run in picked.values()
        ]
        rows.append([kind, "queries", *map(str, counts)])
        for rival, measure in product(RIVALS, measures):
            cells = [
                higher_score(scores(best[corpus, "noc"], measure), scores(best[corpus, rival], measure))
                for corpus in CORPORA
            ]
            judged.append([f"NOC beats {rival} in {measure}", *cells])
    rows.append(["", "documents", *(shown(run["documents"]) for run in picked.values())])
    return [
        table(["The paper's claim (the difference)", *CORPORA], judged),
        table(["Query", "Precision / recall", *CORPORA], rows, 2),
        str(study),
    ]
