"""How many tasks a job on Hadoop gets."""

import pytest
from toy_embedder import write_embedder

from mrjobs.runners import hadoop
from mrjobs.runners.launch import JobLauncher
from noc_core.jobs.partitions import scale_over_shards
from noc_core.jobs.sweep_phases import SWEEP
from noc_core.training.preparation import default_shards


class SubmittedError(Exception):
    pass


@pytest.mark.parametrize(
    ("tokens", "shards", "options", "map_tasks", "reducers"),
    [
        (1_500_000, None, {}, 1, 1),
        (10_000_000, None, {}, 4, 2),
        (10_000_000, None, {"workers": 4, "reducers": 1}, 2, 1),
        (10_000_000, 30, {}, 30, 2),
        (2_000_000_000, None, {}, 1000, 23),
    ],
)
def test_tasks_follow_the_corpus_and_the_user(tokens, shards, options, map_tasks, reducers, monkeypatch):
    def submit(job, arguments, tasks, reducers, *_):
        raise SubmittedError(tasks, reducers)

    monkeypatch.setattr(hadoop, "make_runner", submit)
    units = shards or default_shards(tokens)
    with pytest.raises(SubmittedError) as submitted:
        JobLauncher("hadoop", **options).run(SWEEP, "", "", "", units, scale_over_shards(tokens, shards))
    tasks, reducers_given = submitted.value.args
    assert (len(tasks), reducers_given) == (map_tasks, reducers)
    assert " ".join(tasks).split() == list(map(str, range(units)))


def test_each_job_of_a_run_is_told_its_scale(noc, small_corpus, tmp_path, monkeypatch):
    scales, run = {}, JobLauncher.run

    def note(launcher, phase, *arguments):
        scales[phase.name] = arguments[-1]
        return run(launcher, phase, *arguments)

    monkeypatch.setattr(JobLauncher, "run", note)
    monkeypatch.setattr("noc_core.jobs.partitions.PARTITION_TOKENS", 100)
    embedder = write_embedder(tmp_path / "embedder")
    noc("train", small_corpus, "-o", tmp_path / "run", "--sweeps", 1, "--workers", 1, "--embedder", embedder)
    jobs = "vocabulary", "shards", "embed", "sweep"
    assert [scales[job].most_map_tasks for job in jobs] == [None, 1, None, 1]
    assert [scales[job].reducers for job in jobs] == [1, 2, 2, 2]
