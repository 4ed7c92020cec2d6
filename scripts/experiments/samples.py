"""The corpora in a seeded order, and training on them in this process."""

import json
import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mrjobs.runners.launch import JobLauncher
from noc_core.model.model import Model
from noc_core.model.model_file import read_model
from noc_core.model.settings import Settings
from noc_core.reading.readers import Document, ReadOptions
from noc_core.text.stop_words import TextOptions
from noc_core.text.tokeniser import Tokeniser
from noc_core.training import driver
from noc_core.training.preparation import Source
from scripts.measure.ours import documents_of
from scripts.measure.protocols import WordRuns

SEED = 0
SEEDS = range(3)  # of the runs on whole corpora
MIN_COUNT = 5
CORPORA = {"tweets": "tweets", "Amazon": "amazon_reviews", "Reuters": "reuters21578"}
LONG_SWEEPS = 200

Labelled = tuple[str | None, WordRuns]


@dataclass(frozen=True)
class Study:
    data: Path
    tokens: int | None  # in a sample of each corpus, for a quick trial
    sweeps: int | None
    long_sweeps: int = LONG_SWEEPS  # in the papers' experiments

    def sample_of(self, corpus: str) -> dict[str, Any]:
        return {"corpus": self.data / "corpora" / f"{CORPORA[corpus]}.jsonl.gz", "tokens": self.tokens}

    def __str__(self) -> str:
        size = f"Samples of {self.tokens:,} tokens" if self.tokens else "Whole corpora"
        return f"{size}; {self.long_sweeps} sweeps."


def shuffled(corpus: Path) -> Iterator[Labelled]:
    """The documents that have a word, in one seeded order."""
    documents = list(documents_of(corpus))
    random.Random(SEED).shuffle(documents)
    tokeniser = Tokeniser(TextOptions().rules())
    return ((document.label, runs) for document in documents if (runs := tokeniser.runs(document)))


@cache
def sample(corpus: Path, tokens: int | None) -> list[Labelled]:
    """The first shuffled documents that together have this many tokens, or all."""
    taken = []
    for label, runs in shuffled(corpus):
        taken.append((label, runs))
        if tokens and (tokens := tokens - sum(map(len, runs))) <= 0:
            break
    return taken


def unlabelled(documents: Sequence[WordRuns]) -> list[Document]:
    return [Document("", None, runs) for runs in documents]


def train_to(
    scratch: Path, documents: Sequence[WordRuns], stops: Sequence[int], seed: int = SEED, **options: Any
) -> Iterator[Model]:
    """The model of one chain after each number of sweeps."""
    logging.getLogger("mrjob").setLevel(logging.ERROR)
    path = scratch / "train.jsonl"
    path.write_text("".join(json.dumps({"tokens": runs}) + "\n" for runs in documents))
    source = Source([str(path)], ReadOptions(), TextOptions("none").rules())
    for sweeps in stops:
        settings = Settings(sweeps=sweeps, min_count=MIN_COUNT, seed=seed, **options)
        yield read_model(
            driver.train(source, str(scratch / "run"), settings, JobLauncher(workers=1), lambda _: None)
        )
