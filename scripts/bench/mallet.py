"""Fetches MALLET with Maven, and times it."""

import subprocess
from pathlib import Path
from typing import Any

from scripts.measure.ours import documents_of
from scripts.measure.process import timed
from scripts.measure.suite import ROOT

VERSION = "2.0.8"
JARS = {
    f"mallet-{VERSION}.jar": f"cc.mallet:mallet:{VERSION}",
    "trove4j-2.0.2.jar": "net.sf.trove4j:trove4j:2.0.2",
}
FOLDER = ROOT / "build/mallet"


def run_mallet(
    scratch: Path, train: Path, model: str, topics: int, sweeps: int, *further: Path | float
) -> dict[str, Any]:
    """`further` are the optional arguments of TimeMallet.java."""
    for jar, artifact in JARS.items():
        if not (FOLDER / jar).exists():
            goal = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={FOLDER}"]
            subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=scratch, check=True)
    classes = ["-cp", f"{FOLDER}/*:{scratch}"]
    source = Path(__file__).with_name("TimeMallet.java")
    subprocess.run(["javac", *classes, "-d", scratch, source], check=True)
    lines = ("\t".join(map(" ".join, each.runs)) + "\n" for each in documents_of(train) if each.runs)
    (scratch / "documents").write_text("".join(lines), encoding="utf-8")
    figures = timed(
        scratch, ["java", *classes, source.stem, model, scratch / "documents", topics, sweeps, *further]
    )
    return figures | {"version": VERSION, "topics": topics, "sweeps": sweeps}
