"""Whether labels are true of their topics' documents, by a plain search of the text."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from noc_core.inference.tagging import Tagger, TagOptions
from noc_core.model.model_file import read_model
from noc_core.topics.descriptions import describe_topics
from scripts.experiments.samples import SEEDS, Study
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import documents_of, time_training
from scripts.measure.page import mean_and_range, table

CORPORA = ("amazon_reviews", "tweets", "acl_abstracts")
FEWEST_DOCUMENTS = 10
WEAK_SHARE = 0.2
COLUMNS = {
    "weak": "Weak first terms",
    "reached": "Documents reached",
    "general": "General",
    "none": "No topic",
}


def truth(lab: Lab, study: Study) -> list[str]:
    runs = lab.results(
        {
            (name, seed): Task(
                label_truth,
                corpus=study.data / "corpora" / f"{name}.jsonl.gz",
                seed=seed,
                sweeps=study.sweeps,
            )
            for name in CORPORA
            for seed in SEEDS
        }
    )
    rows = [
        [name, *(mean_and_range([runs[name, seed][key] for seed in SEEDS], ".1%") for key in COLUMNS)]
        for name in CORPORA
    ]
    return [table(["Corpus", *COLUMNS.values()], rows)]


def label_truth(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    time_training(scratch, corpus, **options)
    model, documents = read_model(str(scratch / "run")), list(documents_of(corpus))
    topics = {topic["id"]: topic for topic in describe_topics(model, 50)}
    rows = list(Tagger(model, TagOptions()).tag(documents))
    leads, reached = defaultdict(list), 0
    for document, row in zip(documents, rows, strict=True):
        text, topic = " ".join((document.text or "").lower().split()), row.get("topic")
        reached += bool(topic) and any(_has(text, term) for term in topics[topic]["label"].split(", "))
        while topic:
            leads[topic].append(_has(text, topics[topic]["label"].split(", ")[0]))
            topic = topics[topic]["parent"]
    return {
        "weak": mean(mean(held) < WEAK_SHARE for held in leads.values() if len(held) >= FEWEST_DOCUMENTS),
        "reached": reached / len(rows),
        **{fit: mean(row["fit"] == fit for row in rows) for fit in ("general", "none")},
        "phrases": sorted({phrase["text"] for topic in topics.values() for phrase in topic["phrases"]}),
    }


def _has(text: str, term: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(term)}(?!\w)", text))
