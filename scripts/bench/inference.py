"""The speed and memory of `noc infer`."""

import gzip
import json
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from scripts.bench.study import MODELS, Study
from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import NOC, documents_of
from scripts.measure.page import shown, table, verdict
from scripts.measure.peers import run_peer
from scripts.measure.process import timed

SHORT_RUNS = 5
FLAT = 1.15
APART, TOGETHER = "tomotopy", "tomotopy, together"


def run_inference(
    scratch: Path, tool: str, model: Path, test: Path, documents: int, runs: int | None = None
) -> dict[str, Any]:
    """On the test documents over and over, each cut to its first `runs` runs."""
    distinct = [json.dumps({"tokens": each.runs[:runs]}) + "\n" for each in documents_of(test) if each.runs]
    source, output = scratch / "documents.jsonl.gz", scratch / "mixes.jsonl"
    with gzip.open(source, "wt", 1) as lines:
        lines.writelines(islice(cycle(distinct), documents))
    if tool == "noc":
        figures = timed(scratch, [*NOC, "infer", model, source, "-o", output, "--workers=1"])
    else:
        paths = {"model_file": model, "documents": source, "output": output}
        figures = run_peer(scratch, "infer_tomotopy", **paths, together=tool == TOGETHER)
    return figures | {"documents": output.read_bytes().count(b"\n")}


def inference(lab: Lab, study: Study) -> list[str]:
    def infer(tool: str, trained: Result, documents: int, runs: int | None = None) -> Result:
        if not trained.get("model_file"):
            return Result()
        model, test = trained["model_file"], study.files["test"]
        return lab.result(
            Task(run_inference, tool=tool, model=model, test=test, documents=documents, runs=runs)
        )

    judged, rows = [], []
    trained = study.main_runs(lab)
    for model in MODELS:
        lda = lab.result(study.lda_beside(trained[model]))
        runs = {
            model: infer("noc", trained[model], study.documents // 25),
            APART: infer(APART, lda, study.documents // 250),  # several times slower
            TOGETHER: infer(TOGETHER, lda, study.documents // 25),
        }
        ours, *peers = (run["documents"] / run["wall"] for run in runs.values())
        judged.append([model, *(verdict(ours / peer, 1) for peer in peers)])
        for tool, run in runs.items():
            sizes = map(shown, (trained[model]["topics"], run["documents"], run["peak_mb"]))
            rows.append([tool, *sizes, shown(run["wall"], ".1f"), shown(run["cpu"], ".1f")])
    counts = (study.documents // 10, study.documents)
    few, many = (infer("noc", trained[MODELS[-1]], count, SHORT_RUNS)["peak_mb"] for count in counts)
    return [
        table(["Documents a second (aim: 1 or more)", f"Over {APART}", f"Over {TOGETHER}"], judged),
        table(["Tool", "Topics", "Documents", "Peak MB", "Wall s", "CPU s"], rows),
        table(
            [
                "Model",
                *(f"Peak MB, {count:,} documents" for count in counts),
                f"Growth (aim: {FLAT} at most)",
            ],
            [[MODELS[-1], shown(few), shown(many), verdict(many / few, highest=FLAT)]],
        ),
    ]
