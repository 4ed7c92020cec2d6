import gzip
import os

import pytest
import s3fs

from noc_core.filesystems import files, object_store
from noc_core.reading.inputs import find_files
from noc_core.reading.readers import ReadOptions

pytestmark = pytest.mark.cluster


def test_folders_globs_and_odd_names(bucket):
    names = ["a.txt", "inner/b.txt", "inner/été #1 + 50%.txt", "inner/c.csv"]
    corpus = bucket.put("corpus", {**dict.fromkeys(names, b"text"), "inner/": b"", "_SUCCESS": b""})
    bucket.put("corpus-too", {"d.txt": b"text"})

    def found(given):
        return [path.removeprefix(f"{corpus}/") for path in find_files([given], ReadOptions())]

    assert found(corpus) == found(f"{corpus.replace('s3:', 's3a:')}/") == sorted(names)
    assert found(f"{corpus}/**/*.txt") == names[:3]
    assert [files.read(f"{corpus}/{name}") for name in names] == [b"text"] * 4


def test_an_object_of_several_blocks_and_one_that_is_replaced(bucket, monkeypatch):
    monkeypatch.setattr(object_store, "BLOCK_BYTES", 100_000)
    for data in (os.urandom(2_500_000), b"", os.urandom(10)):
        path = f"{bucket.put('folder', {'object': data})}/object"
        assert files.read(path) == data and files.size(path) == len(data)


def test_training_and_tagging_match_local_files(noc, bucket, small_corpus, small_run, tmp_path):
    corpus = bucket.put("corpus", {"small.jsonl.gz": gzip.compress(small_corpus.read_bytes())})
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 20)
    assert noc("topics", tmp_path / "run", "--json") == noc("topics", small_run, "--json")
    plain = bucket.put("plain", {"small.jsonl": small_corpus.read_bytes()})
    assert noc("infer", small_run, plain).stdout == noc("infer", small_run, small_corpus).stdout


@pytest.mark.parametrize("command", ["train {corpus} -o {place}", "retrain {place} {corpus}"])
def test_a_run_or_store_is_refused_before_any_work(noc, bucket, small_corpus, command):
    arguments = command.format(corpus=small_corpus, place=f"s3://{bucket.name}/place").split()
    assert "neither an atomic rename nor a lock" in noc(*arguments, exit_code=2).stderr
    assert bucket.keys() == []


def test_each_fault_names_its_remedy(noc, bucket, closed_port, tmp_path, monkeypatch):
    corpus = bucket.put("corpus", {"a.txt": b"text"})

    def complaint(path, exit_code):
        s3fs.S3FileSystem.clear_instance_cache()
        return noc("train", path, "-o", tmp_path / "run", exit_code=exit_code).stderr

    assert "no such file or folder" in complaint(f"{corpus}/missing", 2)
    assert "no such file or folder" in complaint("s3://no-bucket/corpus", 2)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert "credentials that may list and read" in complaint(corpus, 1)
    monkeypatch.setenv("AWS_ENDPOINT_URL", closed_port)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    assert "AWS_ENDPOINT_URL" in complaint(corpus, 1)
