import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import tomli
from planted import write_documents
from prometheus_client.parser import text_string_to_metric_families

CONF = Path(__file__).parents[2] / "conf"


def metrics_in(path):
    return {
        family.name: family.samples[0].value for family in text_string_to_metric_families(path.read_text())
    }


@pytest.mark.thorough
def test_the_example_crontab_runs_silently_in_an_empty_environment(store, documents, tmp_path):
    config = tomli.loads((CONF / "retrain.toml").read_text())
    local = {key: str(tmp_path / Path(config[key]).name) for key in ("log-file", "metrics-file")}
    settings = config | local | {"sweeps": 2, "runner": "local"}
    (tmp_path / "retrain.toml").write_text(
        "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
    )
    write_documents(
        store.corpus, documents + [{"tokens": [["été", "privé"]], "id": f"é{row}"} for row in range(9)]
    )
    (line,) = [line for line in (CONF / "crontab").read_text().splitlines() if line[:1].isdigit()]
    _, command, _, _, *options, _ = shlex.split(line)[5:]
    arguments = [command, store.path, store.corpus, *options, tmp_path / "retrain.toml"]

    done = subprocess.run(
        ["env", "-i", sys.executable, "-m", "noc_core", *arguments], cwd="/", capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    lines = [json.loads(line) for line in Path(local["log-file"]).read_text().splitlines()]
    assert "warm_start" in [line.get("job") for line in lines] and lines[-1]["version"] == 2
    metrics = metrics_in(Path(local["metrics-file"]))
    assert (metrics["noc_retrain_exit_code"], metrics["noc_retrain_published"]) == (0, 1)
    assert (metrics["noc_model_version"], metrics["noc_model_topics"]) == (2, len(store.topics()))


def test_a_refusal_reaches_standard_error_the_log_and_the_metrics(store, documents, tmp_path):
    log, metrics = tmp_path / "noc.log", tmp_path / "noc.prom"
    options = "--quiet", "--log-format", "json", "--log-file", log, "--metrics-file", metrics
    assert store.retrain(None, *options).output == ""
    error = json.loads(store.retrain(documents[:100], *options, exit_code=3).stderr)
    assert (error["level"], error["exit_code"]) == ("ERROR", 3) and "shrank" in error["message"]
    first, *_, last = map(json.loads, log.read_text().splitlines())
    assert "unchanged" in first["message"] and last == error
    assert (metrics_in(metrics)["noc_retrain_exit_code"], metrics_in(metrics)["noc_model_version"]) == (3, 1)


def test_a_log_or_metrics_file_that_cannot_be_written(store, documents):
    (plain := store.corpus.with_name("plain")).touch()
    beneath_a_file = plain / "file"
    assert "--log-file" in store.retrain(None, "--log-file", beneath_a_file, exit_code=2).stderr
    assert "Cannot write" in store.retrain(None, "--metrics-file", beneath_a_file, exit_code=1).stderr
    full = store.retrain(documents, "--quiet", "--log-file", "/dev/full").stderr
    assert len(full.splitlines()) == 1 and "No space left" in full and store.versions()[0] == 2
