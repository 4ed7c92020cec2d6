import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import combinations
from math import log
from pathlib import Path

import pytest
from planted import write_documents

from noc_core.model.model_file import read_model


def test_the_tree_has_the_same_ids_as_text_and_as_json(noc, small_run):
    topics = noc("topics", small_run, "--json", "--top", 3)["topics"]
    text = noc("topics", small_run, "--top", 3).stdout
    assert (topics[0]["level"], topics[0]["parent"]) == (0, None)
    levels = {topic["id"]: topic["level"] for topic in topics}
    for topic in topics:
        assert set(topic) >= {"id", "parent", "level", "tokens", "words", "phrases"}
        assert topic["level"] == levels.get(topic["parent"], -1) + 1
        assert f"[{topic['id']}] {topic['label']}  (" in text
        assert ", ".join(word["text"] for word in topic["words"]) + "  (" in text


def test_a_model_file_stands_alone(noc, small_corpus, small_run, tmp_path):
    copy = shutil.copy(small_run / "model.noc", tmp_path / "elsewhere.noc")
    assert noc("evaluate", copy, small_corpus, "--json") == noc("evaluate", small_run, small_corpus, "--json")


def test_npmi_equals_a_count_of_the_training_documents(noc, small_corpus, small_run):
    lines = small_corpus.read_text().splitlines()
    documents = [{word for run in json.loads(line)["tokens"] for word in run} for line in lines]

    def npmi(*pair):
        both, first, second = (
            sum(set(words) <= document for document in documents) / len(documents)
            for words in (pair, pair[:1], pair[1:])
        )
        return log(both / first / second) / -log(both) if both else -1

    topics = noc("topics", small_run, "--json", "--top", 10)["topics"]
    tops = [[word["text"] for word in topic["words"]] for topic in topics if topic["tokens"] > 200]
    expected = sum(npmi(*pair) for top in tops for pair in combinations(top, 2)) / 45 / len(tops)
    assert noc("evaluate", small_run, small_corpus, "--json")["npmi"] == pytest.approx(expected)


def test_evaluate_scores_the_second_half_of_the_runs(noc, small_run, tmp_path):
    runs = [[["rootw0"], ["rootw1", "zzqx", "rootw2"], ["b0w0", "b0w1"]], [["qqzy"]], []]
    held_out = write_documents(tmp_path / "test.jsonl", [{"tokens": tokens} for tokens in runs])
    scores = noc("evaluate", small_run, held_out, "--json")
    assert (scores["documents"], scores["scored_tokens"], scores["skipped_tokens"]) == (3, 3, 2)
    assert "perplexity" in noc("evaluate", small_run, held_out).stdout
    unknown = write_documents(tmp_path / "unknown.jsonl", [{"text": "zzqx qqzy"}])
    assert "Nothing to score" in noc("evaluate", small_run, unknown, exit_code=2).stderr


def test_empty_documents_are_counted_and_phrases_keep_within_sentences(noc, tmp_path):
    texts = ["", "   ", "the of and", "!!!", *["Bank of America sells a hard\ndrive. Hard times"] * 30]
    corpus = write_documents(tmp_path / "corpus.jsonl", [{"text": text} for text in texts])
    assert "4 empty document(s)" in noc("train", corpus, "-o", tmp_path / "run").stderr
    topics = noc("topics", tmp_path / "run", "--json")["topics"]
    phrases = {phrase["text"] for topic in topics for phrase in topic["phrases"]}
    assert phrases == {"bank of america sells a hard drive", "hard times"}


def test_words_stay_text_on_a_terminal(noc, tmp_path):
    corpus = write_documents(tmp_path / "corpus.jsonl", [{"tokens": [["[red]x"], ["Москва"]]}])
    noc("train", corpus, "-o", tmp_path / "run", "--sweeps", 1)
    shown = subprocess.check_output(
        [sys.executable, "-m", "noc_core", "topics", tmp_path / "run"], env={"LANG": "C"}
    )
    assert all(word in shown.decode() for word in ["[red]x", "Москва"])


@pytest.mark.thorough
@pytest.mark.parametrize(("depth", "ngram"), [(2, 1), (4, 5)])
def test_depth_and_ngram_are_settings(noc, small_corpus, tmp_path, depth, ngram):
    noc("train", small_corpus, "-o", tmp_path, "--sweeps", 10, "--depth", depth, "--ngram", ngram)
    topics = noc("topics", tmp_path, "--json")["topics"]
    assert 1 <= max(topic["level"] for topic in topics) < depth
    assert any(topic["phrases"] for topic in topics) == (ngram > 1)
    assert noc("evaluate", tmp_path, small_corpus, "--json")["perplexity"] < 200


def test_max_topics_binds_with_a_notice(noc, small_corpus, tmp_path):
    result = noc("train", small_corpus, "-o", tmp_path, "--sweeps", 20, "--max-topics", 4, "--quiet")
    assert result.stderr.count("\n") == 1 and "--max-topics 4 limited" in result.stderr
    assert len(noc("topics", tmp_path, "--json")["topics"]) <= 4


def test_the_command_line_overrides_a_config(noc, small_corpus, tmp_path):
    example = Path(__file__).parents[2] / "conf/example.toml"
    result = noc("train", small_corpus, "-o", tmp_path, "--config", example, "--sweeps", 2, "--quiet")
    settings = read_model(str(tmp_path)).settings
    assert (settings.sweeps, settings.seed, result.output) == (2, 1, "")


@pytest.mark.thorough
def test_a_terminal_gets_a_bar_and_a_pipe_plain_lines(noc, small_corpus, tmp_path):
    plain = noc("train", small_corpus, "-o", tmp_path / "piped", "--sweeps", 2).stderr
    assert "sweep: 2 of up to 2 sweeps" in plain and "\x1b" not in plain
    reader, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "noc_core",
        "train",
        small_corpus,
        "-o",
        tmp_path / "shown",
        "--sweeps",
        "2",
    ]
    shown = b""
    with subprocess.Popen(command, stderr=terminal, env={"TERM": "xterm"}):
        os.close(terminal)
        with suppress(OSError):  # how a closed terminal ends
            while block := os.read(reader, 4096):
                shown += block
    os.close(reader)
    assert "━" in shown.decode() and b"2 of up to 2 sweeps" in shown


def test_a_fixed_number_of_topics_is_kept_even_if_some_stay_empty(noc, tmp_path):
    corpus = write_documents(tmp_path / "corpus.jsonl", [{"text": "big cat"}, {"text": "small dog"}])
    noc("train", corpus, "-o", tmp_path / "run", "--model", "lda", "--topics", 10, "--sweeps", 10)
    topics = noc("topics", tmp_path / "run", "--json")["topics"]
    assert len(topics) == 11 and sum(topic["tokens"] for topic in topics) == 4
    json.dumps(noc("evaluate", tmp_path / "run", corpus, "--json"), allow_nan=False)
    noc("report", tmp_path / "run", "-o", tmp_path / "report.html", "--corpus", corpus)
    assert '"ok"' in noc("infer", tmp_path / "run", corpus).stdout
