"""Our models and tomotopy's on the whole of the fixed splits."""

from typing import Any

from scripts.experiments.samples import Study
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import split_files, split_run
from scripts.measure.page import NOT_RUN, shown, table
from scripts.measure.peers import REFERENCE_TOPICS, reference_lda, run_tomotopy

SPLITS = ("20ng", "acl")
HDP_SWEEPS = 200
OURS: dict[str, dict[str, Any]] = {
    "noc": {},
    "noc-buddy": {},
    "crf-bc": {},
    "hdp": {},
    "lda": {"topics": REFERENCE_TOPICS},
}


def splits(lab: Lab, study: Study) -> list[str]:
    tasks = {}
    for corpus in SPLITS:
        tasks[corpus, "tomotopy LDA"] = reference_lda(study.data, corpus)
        tasks[corpus, "tomotopy HDP"] = Task(
            run_tomotopy, **split_files(study.data, corpus), sweeps=HDP_SWEEPS
        )
        for model, options in OURS.items():
            tasks[corpus, model] = split_run(study.data, corpus, model, study.sweeps, **options)
    runs = lab.results(tasks)
    rows = [
        [
            *name,
            *(shown(run[figure]) for figure in ("sweeps", "perplexity")),
            *(shown(run[figure], ".3f") for figure in ("npmi", "nmi")),
            " / ".join(map(str, run.get("topics_per_level", [run["topics"]]))) if run else NOT_RUN,
            shown(run.get("root_share") or None, ".0%"),
            shown(run["cpu"]),
        ]
        for name, run in sorted(runs.items())
    ]
    header = [
        "Split",
        "Model",
        "Sweeps",
        "Perplexity",
        "NPMI",
        "NMI",
        "Topics by level",
        "Root share",
        "CPU s",
    ]
    return [table(header, rows, 2)]
