"""The benchmark's settings, and the runs that several parts use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripts.measure.lab import Lab, Result, Task
from scripts.measure.ours import split_files, split_run
from scripts.measure.peers import run_tomotopy

MODELS = ("noc", "noc-buddy")
CORPUS = "20ng"


@dataclass(frozen=True)
class Study:
    data: Path
    sweeps: int
    topics: int | None
    documents: int

    @property
    def files(self) -> dict[str, Path]:
        return split_files(self.data, CORPUS)

    def brief_run(self, model: str, sweeps: int, **options: Any) -> Task:
        return split_run(self.data, CORPUS, model, sweeps, brief=True, **options)

    def main_runs(self, lab: Lab) -> dict[str, Result]:
        return lab.results(
            {model: split_run(self.data, CORPUS, model, self.sweeps, topics=self.topics) for model in MODELS}
        )

    def lda_beside(self, run: Result) -> Task | None:
        if not run:
            return None
        return Task(run_tomotopy, train=self.files["train"], topics=run["topics"], stops=[self.sweeps])
