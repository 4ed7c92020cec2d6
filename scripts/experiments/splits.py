"""Our models and tomotopy's on the whole of the fixed splits."""

from typing import Any

from scripts.experiments.samples import Study
from scripts.measure.lab import Lab, Task
from scripts.measure.ours import split_files, split_run
from scripts.measure.page import NOT_RUN, shown, table, verdict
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
# A ratio of perplexities, and the most that it should be.
AIMS = [
    ("crf-bc", "hdp", 0.93),
    ("hdp", "tomotopy HDP", 1),
    ("lda", "tomotopy LDA", 1.03),
    ("noc", "tomotopy LDA", 1),
    ("noc-buddy", "tomotopy LDA", 1),
]


def splits(lab: Lab, study: Study) -> list[str]:
    tasks = {}
    for corpus in SPLITS:
        tasks[corpus, "tomotopy LDA"] = reference_lda(study.data, corpus)
        tasks[corpus, "tomotopy HDP"] = Task(
            run_tomotopy, **split_files(study.data, corpus), sweeps=HDP_SWEEPS
        )
        for model, options in OURS.items():
            tasks[corpus, model] = split_run(study.data, corpus, model, study.sweeps, **options)
    for shards, name in [(1, "noc, 1 shard"), (8, "noc, 8 shards")]:
        tasks["20ng", name] = split_run(study.data, "20ng", "noc", study.sweeps, shards=shards)
    runs = lab.results(tasks)

    def ratio(corpus: str, ours: str, other: str, most: float) -> str:
        return verdict(
            runs[corpus, ours]["perplexity"] / runs[corpus, other]["perplexity"], highest=most, form=".3f"
        )

    judged = [
        [f"Perplexity, {ours} / {other}", f"{most} at most", *(ratio(c, ours, other, most) for c in SPLITS)]
        for ours, other, most in AIMS
    ]
    judged.append(
        ["Perplexity, 8 shards / 1", "1.02 at most", ratio("20ng", "noc, 8 shards", "noc, 1 shard", 1.02), ""]
    )
    leads = [runs[corpus, "noc-buddy"]["npmi"] - runs[corpus, "tomotopy LDA"]["npmi"] for corpus in SPLITS]
    judged.append(
        ["NPMI, noc-buddy - tomotopy LDA", "0 or more", *(verdict(lead, 0, form="+.3f") for lead in leads)]
    )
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
    return [table(["Figure", "Aim", *SPLITS], judged, 2), table(header, rows, 2)]
