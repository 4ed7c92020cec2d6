"""Whether labels are short, and true of their topics' documents, by a plain search of the text."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import mean
from typing import Any

from noc_core.inference.tagging import Tagger, TagOptions
from noc_core.model.model import Model
from noc_core.model.model_file import read_model
from noc_core.reading.documents import Document
from noc_core.topics.descriptions import describe_topics
from scripts.experiments.samples import SEEDS, Study
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import documents_of, time_training
from scripts.measure.page import mean_and_range, table

CORPORA = ("amazon_reviews", "acl_abstracts", "20ng")
LONG_LABEL = 50  # characters
RARE_SHARE = 0.2
COLUMNS = {"faulty": "Leaves with a long label or a rare term", "general": "General", "none": "No topic"}


def truth(lab: Lab, study: Study) -> list[str]:
    runs = lab.results(
        {
            (name, seed): Task(
                train_and_check_labels,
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


def train_and_check_labels(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    time_training(scratch, corpus, **options)
    return check_labels(read_model(str(scratch / "run")), list(documents_of(corpus)))


def check_labels(model: Model, documents: list[Document]) -> dict[str, Any]:
    """A leaf that `noc infer` gives no document is left out."""
    topics, rows = describe_topics(model, 1), list(Tagger(model, TagOptions()).tag(documents))
    texts, branches = defaultdict(list), {topic["parent"] for topic in topics}
    for document, row in zip(documents, rows, strict=True):
        texts[row.get("topic")].append(" ".join((document.text or "").lower().replace("’", "'").split()))
    leaves = [topic for topic in topics if topic["id"] not in branches and texts[topic["id"]]]
    return {
        "leaves": len(leaves),
        "faulty": mean(is_faulty(leaf["label"], texts[leaf["id"]]) for leaf in leaves),
        **{fit: mean(row["fit"] == fit for row in rows) for fit in ("general", "none")},
    }


def is_faulty(label: str, texts: list[str]) -> bool:
    patterns = (re.compile(rf"(?<!\w){re.escape(term)}(?!\w)") for term in label.split(", "))
    shares = (mean(bool(pattern.search(text)) for text in texts) for pattern in patterns)
    return len(label) > LONG_LABEL or min(shares) < RARE_SHARE
