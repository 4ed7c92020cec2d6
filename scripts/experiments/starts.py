"""Whether the tree forgets its start."""

import json
from pathlib import Path
from typing import Any

from scripts.experiments.samples import SEEDS, Study
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import documents_of, split_run, train_and_score
from scripts.measure.page import mean_and_range, table

STARTS = (None, 10, 600)
FIGURES = {"topics": ("Topics", ",.0f"), "perplexity": ("Perplexity", ",.0f"), "npmi": ("NPMI", ".3f")}


def starts(lab: Lab, study: Study) -> list[str]:
    tasks = {}
    for corpus in ("bills", "20ng", "acl"):
        for topics in STARTS:
            for seed in SEEDS:
                options = {"topics": topics, "seed": seed}
                tasks[corpus, topics, seed] = (
                    Task(
                        score_a_tenth,
                        corpus=study.data / "corpora/bills.jsonl.gz",
                        sweeps=study.sweeps,
                        **options,
                    )
                    if corpus == "bills"
                    else split_run(study.data, corpus, "noc-buddy", study.sweeps, brief=True, **options)
                )
    runs = lab.results(tasks)
    rows = [
        [
            corpus,
            f"`--topics {topics}`" if topics else "one topic",
            *(
                mean_and_range([runs[corpus, topics, seed][name] for seed in SEEDS], form)
                for name, (_, form) in FIGURES.items()
            ),
        ]
        for corpus, topics in dict.fromkeys(key[:2] for key in tasks)
    ]
    return [table(["Corpus", "Start", *(heading for heading, _ in FIGURES.values())], rows, 2)]


def score_a_tenth(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    """Trains on the other nine tenths of a shuffled corpus."""
    lines = [json.dumps({"text": document.text}) + "\n" for document in documents_of(corpus)]
    train, test = scratch / "train.jsonl", scratch / "test.jsonl"
    test.write_text("".join(lines[: len(lines) // 10]))
    train.write_text("".join(lines[len(lines) // 10 :]))
    return train_and_score(scratch, train, test, brief=True, **options)
