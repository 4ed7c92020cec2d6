"""NOC's Figure 4 and Table 5, which share their runs."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import islice, product
from pathlib import Path
from statistics import mean
from typing import Any

from noc_core.analysis.inference import Batch
from scripts.experiments import retrieval
from scripts.experiments.samples import CORPORA, MIN_COUNT, SEED, Study, sample, shuffled, train_to
from scripts.experiments.sizes import FIXED_MODELS, TOPIC_COUNTS, chosen_sizes
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.page import plot, shown, table, verdict
from scripts.measure.protocols import (
    MaskedDocument,
    averaged_perplexity,
    encode,
    hidden_probabilities,
    hide_words,
)

MODELS = ("pdlda", "ntseg", "hdp", "noc-dp", "noc", "noc-buddy")  # the paper's, and our default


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
    visible, samples = [document.visible for document in masked], []
    for model in train_to(scratch, visible, [math.ceil(0.8 * sweeps), sweeps], **options):
        encoded = encode(
            visible[: len(labels)], {word: number for number, word in enumerate(model.vocabulary)}
        )
        mixes = Batch(model.predictor, encoded).mixes()
        samples.append(hidden_probabilities(model, masked[: len(labels)], mixes))
    rankings = retrieval.likelihoods(model, encoded, mixes, queries) if queries else {}
    return {
        "perplexity": averaged_perplexity(samples),
        "scored": len(samples[0]),
        "topics": int((model.sizes > 0).sum()),
        **{name: retrieval.judge(scores, labels, queries) for name, scores in rankings.items()},
    }


def _queries(lab: Lab, study: Study) -> dict[str, Result]:
    return lab.results({corpus: Task(pick_queries, **study.sample_of(corpus)) for corpus in CORPORA})


def _runs(lab: Lab, study: Study, models: Sequence[str]) -> dict[tuple[str, str, int | None], Result]:
    """By corpus, model and the number of topics that it was given."""
    tasks = {}
    for (corpus, picked), model in product(_queries(lab, study).items(), models):
        settings = {**study.sample_of(corpus), "sweeps": study.long_sweeps, "queries": picked["queries"]}
        for topics in TOPIC_COUNTS if model in FIXED_MODELS else [None]:
            tasks[corpus, model, topics] = (
                Task(score_hidden, **settings, model=model, topics=topics) if picked else None
            )
    return lab.results(tasks)


def best_runs(lab: Lab, study: Study, models: Sequence[str]) -> dict[tuple[str, str], Result]:
    """By corpus and model, at the size that validation chose."""
    runs: dict[Any, Result] = _runs(lab, study, models)
    return {
        name: runs.get((*name, topics), Result()) for name, topics in chosen_sizes(lab, study, models).items()
    }


def perplexity(lab: Lab, study: Study) -> list[str]:
    models = MODELS
    runs, best = _runs(lab, study, models), best_runs(lab, study, models)
    panels: dict[str, dict[str, list[tuple[float, float]]]] = {corpus: {} for corpus in CORPORA}
    rows: dict[str, list[str]] = {}
    for (corpus, model, topics), run in runs.items():
        panels[corpus].setdefault(model, []).append((topics or run["topics"], run["perplexity"]))
        learnt = f" ({run['topics']})" if run and not topics else ""
        name = f"{model}, {topics} topics" if topics else model
        rows.setdefault(name, []).append(shown(run["perplexity"]) + learnt)
    rows["Hidden words scored"] = [shown(best[corpus, "noc"]["scored"]) for corpus in CORPORA]
    claims = {
        "NOC beats HDP": "hdp",
        "NOC beats PDLDA": "pdlda",
        "NOC beats NTSeg": "ntseg",
        "Pitman-Yor n-grams beat Dirichlet ones": "noc-dp",
    }
    judged = [
        [
            f"{claim} (noc / {other})",
            *(
                verdict(best[c, "noc"]["perplexity"] / best[c, other]["perplexity"], highest=1)
                for c in CORPORA
            ),
        ]
        for claim, other in claims.items()
    ]
    return [
        table(["The paper's claim", *CORPORA], judged),
        table(["Perplexity (topics learnt)", *CORPORA], ([name, *cells] for name, cells in rows.items())),
        plot(lab.plots / "perplexity.png", panels, "topics", "perplexity"),
        str(study),
    ]


def queries(lab: Lab, study: Study) -> list[str]:
    picked, best = _queries(lab, study), best_runs(lab, study, ("pdlda", "ntseg", "noc", "noc-buddy"))

    def score(run: Result, ranking: str, measure: str) -> float:
        return mean(run.get(ranking, {}).get(measure, [math.nan]))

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
                " / ".join(shown(score(run, ranking, m), ".2f") for m in measures) for run in runs.values()
            ]
            rows.append([kind, name, *cells])
        counts = [
            sum(len(query) == length + 1 for query in run.get("queries", [])) for run in picked.values()
        ]
        rows.append([kind, "queries", *map(str, counts)])
        for rival, measure in product(("pdlda", "ntseg"), measures):
            leads = [
                score(best[corpus, "noc"], "by_topics", measure)
                - score(best[corpus, rival], "by_topics", measure)
                for corpus in CORPORA
            ]
            judged.append(
                [f"NOC beats {rival} in {measure}", *(verdict(lead, 1e-9, form="+.3f") for lead in leads)]
            )
    rows.append(["", "documents", *(shown(run["documents"]) for run in picked.values())])
    return [
        table(["The paper's claim (the difference)", *CORPORA], judged),
        table(["Query", "Precision / recall", *CORPORA], rows, 2),
        str(study),
    ]
