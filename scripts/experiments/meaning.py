"""What an embedder adds, beside peers that cluster the same vectors."""

import gzip
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score

from mrjobs.runners.launch import JobLauncher
from noc_core.model.model import Model
from noc_core.model.model_file import read_model
from noc_core.model.settings import Settings
from noc_core.reading.documents import ReadOptions
from noc_core.text.stop_words import TextOptions
from noc_core.train import run_training
from scripts.experiments.growth import routing, split_off_tenth
from scripts.experiments.label_peers import agreement, bertopic_agreement, topeax_agreement, vector_k_means
from scripts.experiments.labels import places_of
from scripts.experiments.samples import SEEDS, Study
from scripts.experiments.vectors import ENGLISH, MULTILINGUAL, StoredEmbedder
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import documents_of
from scripts.measure.page import mean_and_range, table

# The corpus, the field, its number of classes, and whether noc is told that number.
COLUMNS = {
    "clinc, top": ("clinc", "label", 10, False),
    "clinc, fine": ("clinc", "sublabel", 150, False),
    "bills, top": ("bills", "label", 12, False),
    "bills, fine": ("bills", "sublabel", 136, False),
    "banking77": ("banking77", "label", 77, True),
    "20ng, top": ("20ng", "label", 20, False),
}
OURS = {"noc, words alone": None, "noc `--embedder`": ENGLISH}


def meaning(lab: Lab, study: Study) -> list[str]:
    return [_agreement(lab, study), _routing(lab, study), _languages(lab, study)]


def _agreement(lab: Lab, study: Study) -> str:
    tasks: dict[tuple[str, str, int], Task] = {}
    for column, (name, field, classes, told) in COLUMNS.items():
        corpus = study.data / "corpora" / f"{name}.jsonl.gz"
        top = next(each[2] for each in COLUMNS.values() if each[0] == name)
        for seed in SEEDS:
            for row, embedder in OURS.items():
                options = {"embedder": embedder, "themes": classes if told else None, "sweeps": study.sweeps}
                tasks[row, column, seed] = Task(noc_agreement, corpus=corpus, seed=seed, **options)
            tasks["BERTopic", column, seed] = Task(bertopic_agreement, corpus=corpus, seed=seed, themes=top)
            tasks["k-means*", column, seed] = Task(
                vector_k_means, corpus=corpus, seed=seed, field=field, groups=classes
            )
            tasks["Topeax", column, seed] = Task(topeax_agreement, corpus=corpus, seed=seed)
    runs, rows = lab.results(tasks), []
    for row in dict.fromkeys(key[0] for key in tasks):
        scores = [[runs[row, column, seed][COLUMNS[column][1]] for seed in SEEDS] for column in COLUMNS]
        seconds = [runs[row, "clinc, fine", seed]["seconds"] for seed in SEEDS]
        rows.append([row, *(mean_and_range(each, ".3f") for each in scores), mean_and_range(seconds)])
    return table(["AMI", *COLUMNS, "CPU seconds, clinc"], rows)


def _routing(lab: Lab, study: Study) -> str:
    corpus = study.data / "corpora/clinc.jsonl.gz"
    runs = lab.results(
        {
            (row, seed): Task(noc_routing, corpus=corpus, seed=seed, embedder=embedder, sweeps=study.sweeps)
            for row, embedder in OURS.items()
            for seed in SEEDS
        }
    )
    rows = [
        [row, *(mean_and_range([runs[row, seed][key] for seed in SEEDS], form) for key, form in _ROUTING)]
        for row in OURS
    ]
    return table(["clinc", "Routing accuracy", "Leaves"], rows)


_ROUTING = ("accuracy", ".3f"), ("leaves", ",.0f")


def _languages(lab: Lab, study: Study) -> str:
    corpora = {language: study.data / f"corpora/aspects_{language}.jsonl.gz" for language in ("en", "es")}
    embedders = {"noc, words alone": None, "noc with a multilingual embedder": MULTILINGUAL}
    runs = lab.results(
        {
            (row, seed): Task(two_languages, **corpora, seed=seed, embedder=embedder, sweeps=study.sweeps)
            for row, embedder in embedders.items()
            for seed in SEEDS
        }
    )
    figures = {
        "label": "Top, with the subject",
        "top_language": "Top, with the language",
        "sublabel": "Fine, with the subject",
        "fine_language": "Fine, with the language",
    }
    rows = [
        [row, *(mean_and_range([runs[row, seed][key] for seed in SEEDS], ".3f") for key in figures)]
        for row in embedders
    ]
    return table(["AMI, English and Spanish", *figures.values()], rows)


def train(
    scratch: Path, corpus: Path, embedder: str | None = None, language: str = "en", **options: Any
) -> tuple[Model, float]:
    """Also gives the CPU seconds that it took once the vectors were there."""
    stored = StoredEmbedder(scratch, embedder) if embedder else None
    if stored:
        stored.of_documents(list(documents_of(corpus)))
    began, settings, text = time.process_time(), Settings(**options), TextOptions(language)
    path = run_training(
        (str(corpus),),
        str(scratch / "run"),
        settings,
        ReadOptions(),
        text,
        JobLauncher(workers=1),
        True,
        embedder=stored,
    )
    return read_model(path), time.process_time() - began


def noc_agreement(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    (model, seconds), documents = train(scratch, corpus, **options), list(documents_of(corpus))
    began = time.process_time()
    branches, leaves = places_of(model, documents)
    return agreement(documents, branches, leaves) | {"seconds": seconds + time.process_time() - began}


def noc_routing(scratch: Path, corpus: Path, **options: Any) -> dict[str, Any]:
    known, new = split_off_tenth(corpus, scratch / "train.jsonl")
    return routing(train(scratch, scratch / "train.jsonl", **options)[0], known, new)[0]


def two_languages(scratch: Path, en: Path, es: Path, **options: Any) -> dict[str, Any]:
    records = [
        json.loads(line) | {"id": None, "language": language}
        for language, path in enumerate([en, es])
        for line in gzip.decompress(path.read_bytes()).splitlines()
    ]
    (corpus := scratch / "both.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    documents, languages = list(documents_of(corpus)), np.array([record["language"] for record in records])
    branches, leaves = places_of(train(scratch, corpus, language="en,es", **options)[0], documents)
    return agreement(documents, branches, leaves) | {
        "top_language": adjusted_mutual_info_score(languages, branches),
        "fine_language": adjusted_mutual_info_score(languages, leaves),
    }
