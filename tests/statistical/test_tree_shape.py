"""The tree that default settings give, on small corpora whose themes are plain."""

import csv
from collections import Counter

import numpy as np
import pytest
from planted import (
    noise_documents,
    planted_documents,
    source_of,
    theme_words,
    themed_documents,
    write_documents,
)
from shop import page_data

pytestmark = pytest.mark.thorough

seeds = pytest.mark.parametrize("seed", range(3))


class Learnt:
    def __init__(self, noc, folder, documents, options):
        self._noc, self.documents, self.run = noc, list(documents), folder / "run"
        self.corpus = write_documents(folder / "corpus.jsonl", self.documents)
        self.log = noc("train", self.corpus, "-o", self.run, *options).stderr
        self.topics = noc("topics", self.run, "--json")["topics"]
        self.sources = {topic["id"]: source_of(topic) or "" for topic in self.topics}
        self.children = Counter(topic["parent"] for topic in self.topics)

    def level(self, level):
        return sorted(self.sources[topic["id"]] for topic in self.topics if topic["level"] == level)

    def worst_theme(self):
        """The share of its documents whose `topic` column names it."""
        table = self.run.with_name("tags.csv")
        self._noc("infer", self.run, self.corpus, "-o", table)
        right = {}
        for document, row in zip(self.documents, csv.DictReader(table.read_text().splitlines()), strict=True):
            right.setdefault(document["label"], []).append(
                self.sources[int(row["topic"])] == document["label"]
            )
        return min(map(np.mean, right.values()))

    def assert_flat(self, themes):
        assert self.level(1) == sorted(f"t{theme}" for theme in range(themes)) and not self.level(2)
        in_root = sum(word["weight"] for word in self.topics[0]["words"] if word["text"].startswith("t"))
        assert in_root * self.topics[0]["tokens"] < 0.02 * sum(topic["tokens"] for topic in self.topics)

    def assert_honest(self):
        assert all(
            self.children[topic["id"]] > 1 or (topic["tokens"] and not self.children[topic["id"]])
            for topic in self.topics
        )


@pytest.fixture
def learn(noc, tmp_path):
    return lambda documents, *options: Learnt(noc, tmp_path, documents, options)


@seeds
@pytest.mark.parametrize(
    ("sizes", "details"),
    [
        ([60] * 3, {"length": 30}),
        ([700, 200, 90, 10], {"length": 14, "common": 8}),
        ([40] * 12, {"length": 30}),
        ([60] * 4, {"length": 3, "separator": " of the "}),
    ],
    ids=["three", "rare", "twelve", "three-word answers"],
)
def test_unrelated_themes_hang_from_the_root(learn, sizes, details, seed):
    learnt = learn(themed_documents(sizes, seed=seed, **details), "--seed", seed)
    learnt.assert_flat(len(sizes))
    assert learnt.worst_theme() >= 0.95 and "WARNING" not in learnt.log


@seeds
def test_a_repeated_post_is_no_topic_and_is_shown_once(learn, noc, tmp_path, seed):
    documents = list(themed_documents([40] * 3, 20, seed))
    learnt = learn(
        documents + 15 * [{"text": f"rt {each['text']}"} for each in documents[::40]], "--seed", seed
    )
    learnt.assert_flat(3)
    noc("report", learnt.run, "-o", tmp_path / "page.html", "--corpus", learnt.corpus)
    data = page_data(tmp_path / "page.html")
    for topic in data["topics"][1:]:
        texts = [each["text"] for each in data["documents"] if each["topic"] == topic["id"]]
        assert len({text.removeprefix("rt ") for text in texts}) == len(texts) == 5


@seeds
def test_four_books_give_their_six_themes(learn, seed):
    random = np.random.default_rng(seed)
    books = [
        " of the ".join(
            word for theme in random.integers(6, size=30) for word in random.choice(theme_words(theme), 45)
        )
        for _ in range(4)
    ]
    learn([{"text": book} for book in books], "--seed", seed).assert_flat(6)


@pytest.mark.parametrize("model", ["hdp", "crf-bc", "lda", "pdlda"])
def test_flat_models_learn_their_size(learn, model):
    learn(themed_documents([40] * 7, 20, 0, separator=". "), "--model", model).assert_flat(7)


@pytest.mark.parametrize(("families", "each"), [((2, 1), 100), ((2, 2), 100), ((3, 1), 400)], ids=str)
def test_a_family_is_found_even_if_it_is_most_of_the_corpus(learn, families, each):
    random = np.random.default_rng(0)
    paths = [
        (f"b{family}", f"b{family}l{leaf}") for family, size in enumerate(families) for leaf in range(size)
    ]
    documents = [
        {"tokens": [[f"{topic}w{word}"] for topic in path for word in random.integers(100, size=15)]}
        for path in paths * each
    ]
    learnt = learn(documents, "--sweeps", 20)
    assert len(learnt.level(1)) == 2 and len(learnt.level(2)) == sum(size for size in families if size > 1)


def test_more_depth_than_the_corpus_bears_adds_nothing(learn):
    learnt = learn(planted_documents(3, 3, 900), "--depth", 6)
    assert learnt.level(1) == ["b0", "b1", "b2"] and len(learnt.level(2)) == 9 and not learnt.level(3)


def test_three_levels_of_kinship_are_found(learn):
    random = np.random.default_rng(0)
    paths = [[f"a{a}", f"a{a}b{b}", f"a{a}b{b}c{c}"] for a in range(3) for b in range(2) for c in range(2)]
    documents = [
        {"tokens": [[f"{topic}w{word}"] for topic in path for word in random.integers(30, size=12)]}
        for path in paths * 60
    ]
    learnt = learn(documents, "--depth", 5)
    assert [learnt.level(level + 1) for level in range(3)] == [
        sorted(set(each)) for each in zip(*paths, strict=True)
    ]
    learnt.assert_honest()


@pytest.mark.parametrize(
    ("themes", "options"),
    [
        (2, ""),
        (3, ""),
        (5, ""),
        (14, ""),
        (5, "--depth 2"),
        (2, "--depth 5"),
        (4, "--model hdp"),
        (4, "--model lda"),
    ],
)
def test_themes_gives_exactly_that_many(learn, themes, options):
    learnt = learn(
        planted_documents(3, 3, 500, length=40), "--themes", themes, "--sweeps", 30, *options.split()
    )
    assert len(learnt.level(1)) == themes
    learnt.assert_honest()
    assert ("some are alike or empty" in learnt.log) == (themes > 9)
    if themes == 3:
        assert learnt.level(1) == ["b0", "b1", "b2"] and len(learnt.level(2)) == 9


@pytest.mark.parametrize("themes", [1, 5])
def test_themes_groups_even_unrelated_topics(learn, themes):
    learnt = learn(themed_documents([30] * 8, 20, 0), "--themes", themes, "--sweeps", 20)
    leaves = [source for topic, source in learnt.sources.items() if not learnt.children[topic]]
    assert len(learnt.level(1)) == themes and len(set(leaves)) == len(leaves) == 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--themes 7", "up to 6"),
        ("--themes 5 --max-topics 5", "Raise that too"),
        ("--themes 2 --topics 3 --model lda", "Give just one"),
    ],
)
def test_themes_that_cannot_be_had_are_refused(noc, tmp_path, options, message):
    corpus = write_documents(tmp_path / "corpus.jsonl", themed_documents([3, 3], 10, 0))
    assert message in noc("train", corpus, "-o", tmp_path / "run", *options.split(), exit_code=2).stderr


@pytest.mark.parametrize("most", [2, 7, 11])
def test_max_topics_binds_with_a_notice(learn, most):
    learnt = learn(planted_documents(3, 3, 500, length=40), "--max-topics", most, "--sweeps", 20)
    assert most - 3 <= len(learnt.topics) <= most and f"--max-topics {most} limited" in learnt.log
    assert "No themes" not in learnt.log


@pytest.mark.parametrize(
    "documents",
    [list(noise_documents(200, 300, 0)), [{"text": "late parcel"}, {"text": "kind staff"}]],
    ids=["noise", "two"],
)
def test_a_corpus_with_no_themes_says_so(learn, documents):
    learnt = learn(documents, "--sweeps", 20)
    assert len(learnt.topics) == 1 and "No themes were found" in learnt.log
