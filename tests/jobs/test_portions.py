"""Several tasks read one file as one would."""

import gzip
import subprocess
from types import SimpleNamespace

import pytest
from everyday import reviews, write_table
from planted import write_documents

from mrjobs.runners.launch import JobLauncher
from noc_core.errors import InputError
from noc_core.model.settings import Settings
from noc_core.reading import compression, input_file
from noc_core.reading.notices import warn_once
from noc_core.reading.portions import Portion, check_portions
from noc_core.reading.readers import ReadOptions, read_documents
from noc_core.text.stop_words import TextOptions
from noc_core.training import preparation
from noc_core.training.driver import find_source
from noc_core.training.run import RunFolder

DOCUMENTS = [{"text": f"{each['text']}\nAgain.", "label": each["label"]} for each in reviews(300)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(input_file, "BLOCK_BYTES", 500)
    monkeypatch.setattr(compression, "BLOCK_BYTES", 500)
    monkeypatch.setattr(preparation, "PORTION_BYTES", 10_000)


def write(path):
    if path.suffix == ".csv":
        write_table(path, DOCUMENTS)
    elif path.suffix == ".txt":
        path.write_bytes("\r\n\r\n".join(each["text"].replace("\n", " é ") for each in DOCUMENTS).encode())
    elif path.suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(DOCUMENTS), path, row_group_size=40)
    else:
        lines = (
            write_documents(path.with_name("plain.jsonl"), DOCUMENTS).read_bytes().replace(b"}\n", b"}\n\n")
        )
        path.write_bytes(gzip.compress(lines, 0) if path.suffix == ".gz" else lines)
    return path


def read(path, number, count):
    portion = Portion(number, count, path.stat().st_size)
    return list(read_documents(str(path), ReadOptions(), portion=portion)), portion.summary(str(path))


@pytest.mark.parametrize("count", [2, 5, 16])
@pytest.mark.parametrize("name", ["in.jsonl", "in.jsonl.gz", "in.csv", "in.txt", "in.parquet"])
def test_the_portions_have_each_document_once_with_its_id_and_line(tmp_path, name, count):
    path = write(tmp_path / name)
    parts, summaries = zip(*(read(path, number, count) for number in range(count)), strict=True)
    whole = list(read_documents(str(path), ReadOptions()))
    assert [each for part in parts for each in part] == whole
    assert max(map(len, parts)) < 0.7 * len(whole)
    check_portions(summaries)


@pytest.mark.parametrize("name", ["in.jsonl", "in.csv"])
def test_a_file_that_changes_between_two_tasks_is_refused(tmp_path, name):
    path = write(tmp_path / name)
    first = read(path, 0, 2)[1]
    path.write_bytes(path.read_bytes().replace(b"Again", b"Aging", 1))
    with pytest.raises(InputError, match="changed while"):
        check_portions([first, read(path, 1, 2)[1]])


def prepare(paths, folder, runner):
    """Runs the jobs in this process, as they are planned for that runner."""
    inline, units = JobLauncher(workers=1), []

    def run(phase, work, scratch, plan, count, scale):
        units.append(count)
        return inline.run(phase, work, scratch, plan, count, scale)

    launcher = SimpleNamespace(runner=runner, reducers=1, reducing_threads=1, memcached=(), run=run)
    source = find_source(list(map(str, paths)), ReadOptions(), TextOptions())
    return preparation.prepare_corpus(RunFolder(str(folder), launcher), source, Settings(), 10, ""), units[0]


def test_the_shards_and_the_fingerprint_are_those_of_whole_files(tmp_path):
    paths = [write(tmp_path / name) for name in ("in.jsonl", "in.parquet", "in.csv")]
    (whole, files), (divided, tasks) = (prepare(paths, tmp_path / each, each) for each in ("inline", "local"))
    assert divided == whole and files == 3 and tasks > 10


@pytest.mark.thorough
def test_the_first_fault_is_named_though_later_tasks_have_others(noc, tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "PORTION_BYTES", 200_000)
    lines = [b'{"text": "%s"}\n' % (b"oven " * 80)] * 1200
    lines[89] = lines[1099] = b"{broken\n"
    (tmp_path / "in.jsonl").write_bytes(b"".join(lines))
    command = "train", tmp_path / "in.jsonl", "-o", tmp_path / "run", "--runner", "local"
    assert "in.jsonl:90: broken JSON" in noc(*command, exit_code=2).stderr


@pytest.mark.thorough
def test_inline_workers_read_much_text_in_processes_and_change_nothing(noc, tmp_path, monkeypatch):
    started, start = [], subprocess.Popen

    def noting(command, **options):
        started.append(command)
        return start(command, **options)

    monkeypatch.setattr(subprocess, "Popen", noting)
    path, mappers = write(tmp_path / "in.jsonl"), {}
    for workers in (1, 2):
        noc("train", path, "-o", tmp_path / str(workers), "--workers", workers, "--sweeps", 2)
        mappers[workers] = sum("--mapper" in command for command in started)
    assert mappers == {1: 0, 2: 2}
    assert (tmp_path / "1/model.noc").read_bytes() == (tmp_path / "2/model.noc").read_bytes()


@pytest.mark.thorough
def test_a_warning_in_another_process_reaches_the_user_once(tmp_path, caplog):
    (path := tmp_path / "in.txt").write_text("".join(f"{each['text']}\n" for each in reviews(300)))
    warn_once.cache_clear()
    source = find_source([str(path)], ReadOptions(id_field="key"), TextOptions())
    assert not caplog.messages
    preparation.prepare_corpus(
        RunFolder(str(tmp_path / "run"), JobLauncher(workers=2)), source, Settings(), None, ""
    )
    assert sum("--id-field does not apply" in message for message in caplog.messages) == 1
