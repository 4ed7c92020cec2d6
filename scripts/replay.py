"""Repeats the measurements of docs/retraining.md: `python -m scripts.replay DATA`."""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

TEST_DOCUMENTS = 1000
FIRST_YEAR, LAST_YEAR = 2016, 2020
LEAST_SHARE = 0.002
SHARED_WORDS = 5  # of a topic's top ten, for it to have kept its meaning
RETRAINS = 20
GROWING_THEMES = {"bert", "offensive", "gender", "dialect"}  # their topics are listed each year

Documents = Sequence[dict[str, Any]]


@dataclass(frozen=True)
class Replay:
    folder: Path
    documents: Documents  # shuffled
    options: Sequence[str]

    def retrain(self, documents: Documents, *options: str) -> float:
        return _cpu_seconds("retrain", self.store, self._write(documents), *self.options, *options)

    def train(self, documents: Documents) -> float:
        return _cpu_seconds("train", self._write(documents), "-o", self.run, *self.options)

    def scores(self, model: Path, documents: Documents) -> dict[str, Any]:
        return _output("evaluate", model, self._write(documents))

    def topics(self) -> dict[int, dict[str, Any]]:
        return {topic["id"]: topic for topic in _output("topics", self.store, "--top", 10)["topics"]}

    def compare_with_cold(self, documents: Documents, test: Documents, warm_seconds: float) -> None:
        cold_seconds = self.train(documents)
        warm, cold = (self.scores(model, test) for model in (self.store, self.run))
        for name in ("perplexity", "npmi", "topics"):
            click.echo(f"{name}: warm {warm[name]:.4g}, cold {cold[name]:.4g}, {warm[name] / cold[name]:.3f}")
        click.echo(
            f"CPU s: warm {warm_seconds:.1f}, cold {cold_seconds:.1f}, {warm_seconds / cold_seconds:.3f}"
        )

    @property
    def store(self) -> Path:
        return self.folder / "store"

    @property
    def run(self) -> Path:
        return self.folder / "run"

    def _write(self, documents: Documents) -> Path:
        path = self.folder / "corpus.jsonl"
        path.write_text(
            "".join(json.dumps({"id": each["id"], "text": each["text"]}) + "\n" for each in documents)
        )
        return path


def years(replay: Replay) -> None:
    before: dict[int, dict[str, Any]] = {}
    for year in range(FIRST_YEAR, LAST_YEAR + 1):
        documents = [document for document in replay.documents if document["year"] <= year]
        seconds, after = replay.retrain(documents), replay.topics()
        tokens = sum(topic["tokens"] for topic in before.values())
        large = [topic for topic in before.values() if topic["tokens"] > LEAST_SHARE * tokens]
        shared = [
            len({*_words(topic)} & {*_words(after[topic["id"]])}) for topic in large if topic["id"] in after
        ]
        click.echo(
            f"{year}: {len(documents)} documents, {len(after)} topics, {seconds:.1f} CPU s; "
            f"of {len(large)} large topics {len(shared)} kept their id, "
            f"and {sum(count >= SHARED_WORDS for count in shared)} their meaning too"
        )
        for topic in after.values():
            if GROWING_THEMES.intersection(_words(topic)[:SHARED_WORDS]):
                click.echo(f"  [{topic['id']}] {' '.join(_words(topic))} ({topic['tokens']} tokens)")
        before = after


def tenth(replay: Replay) -> None:
    test, documents = replay.documents[:TEST_DOCUMENTS], replay.documents[TEST_DOCUMENTS:]
    replay.retrain(documents[: len(documents) * 9 // 10])
    replay.compare_with_cold(documents, test, replay.retrain(documents))
    click.echo(f"CPU s with nothing changed: {replay.retrain(documents):.1f}")


def growth(replay: Replay) -> None:
    """From half of the corpus to all of it."""
    test, documents = replay.documents[:TEST_DOCUMENTS], replay.documents[TEST_DOCUMENTS:]
    ends = np.linspace(len(documents) // 2, len(documents), RETRAINS + 1, dtype=int)
    _in_a_row(replay, [documents[:end] for end in ends], test)


def window(replay: Replay) -> None:
    """From the older half of the corpus to the newer half."""
    documents = sorted(replay.documents[TEST_DOCUMENTS:], key=lambda document: document["year"])
    size = len(documents) // 2
    corpora = [documents[start : start + size] for start in np.linspace(0, size, RETRAINS + 1, dtype=int)]
    test = [each for each in replay.documents[:TEST_DOCUMENTS] if each["year"] >= corpora[-1][0]["year"]]
    _in_a_row(replay, corpora, test)


def _in_a_row(replay: Replay, corpora: Sequence[Documents], test: Documents) -> None:
    for version, documents in enumerate(corpora, 1):
        seconds, scores = replay.retrain(documents), replay.scores(replay.store, test)
        click.echo(
            f"version {version}: npmi {scores['npmi']:.3f}, root share {scores['root_share']:.2f}, "
            f"topics by level {scores['topics_per_level']}"
        )
    replay.compare_with_cold(corpora[-1], test, seconds)


def _words(topic: dict[str, Any]) -> list[str]:
    return [word["text"] for word in topic["words"]]


def _noc(*arguments: object) -> bytes:
    return subprocess.check_output([sys.executable, "-m", "noc_core", *map(str, arguments)])


def _output(*arguments: object) -> dict[str, Any]:
    return json.loads(_noc(*arguments, "--json"))


def _cpu_seconds(*arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    _noc(*arguments, "--quiet", "--workers", 1)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


PARTS = {part.__name__: part for part in (years, tenth, growth, window)}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--only", multiple=True, default=list(PARTS), type=click.Choice(list(PARTS)), help="May be repeated."
)
@click.option("--documents", type=click.IntRange(2 * TEST_DOCUMENTS), help="Use only the first so many.")
@click.option("--model", help="[default: noc's]")
@click.option("--seed", default=0, show_default=True)
def main(data: Path, only: Sequence[str], documents: int | None, model: str | None, seed: int) -> None:
    """Replay DATA/corpora/acl_abstracts.jsonl.gz through `noc retrain`."""
    with gzip.open(data / "corpora" / "acl_abstracts.jsonl.gz", "rt", encoding="utf-8") as lines:
        corpus = [json.loads(line) for line in lines][:documents]
    for name in only:
        click.echo(f"## {name}")
        with tempfile.TemporaryDirectory(prefix="noc-replay-") as folder:
            PARTS[name](
                Replay(Path(folder), corpus, [f"--seed={seed}", *([f"--model={model}"] if model else [])])
            )


if __name__ == "__main__":
    main()
