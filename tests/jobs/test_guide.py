"""`--guide`."""

import json
from collections import Counter

import pytest
from planted import planted_documents, source_of, themed_documents, write_documents

GUIDE = """
[[topic]]
name = "Group"

[[topic]]
name = "One"
parent = "group"
words = ["b0l0w0", "B0L0W1", "zzqx"]

[[topic]]
name = "Two"
parent = "Group"
words = ["b1l1w20 b1l1w21", "b1l1w0"]

[[topic]]
name = "Family"
words = ["b2w0", "b2w1", "b2w2"]

[[topic]]
name = "Absent"
words = ["qqzy"]
"""


@pytest.fixture
def train(noc, tmp_path):
    def run(guide, documents, *options):
        (tmp_path / "guide.toml").write_text(guide)
        corpus, folder = write_documents(tmp_path / "in.jsonl", documents), tmp_path / "run"
        told = noc(
            "train", corpus, "-o", folder, "--guide", tmp_path / "guide.toml", "--sweeps", 30, *options
        )
        rows = noc("infer", folder, corpus, "--level", 1, "--keep", "label").stdout.splitlines()
        tags = Counter((row["label"], row["topic_label"]) for row in map(json.loads, rows))
        return (
            {topic["label"]: topic for topic in noc("topics", folder, "--json")["topics"]},
            tags,
            told.stderr,
        )

    return run


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [0, 1])
def test_the_guides_topics_names_and_places_are_kept_and_the_rest_is_learnt(train, seed):
    topics, _, told = train(GUIDE, planted_documents(4, 2, 400, seed, length=40), "--seed", seed)
    assert [source_of(topics[name]) for name in ("One", "Two", "Family")] == ["b0l0", "b1l1", "b2"]
    below = {
        name: {source_of(each) for each in topics.values() if each["parent"] == topics[name]["id"]}
        for name in ("Group", "Family")
    }
    assert below == {"Group": {"b0l0", "b1l1"}, "Family": {"b2l0", "b2l1"}}
    assert {topics[name]["level"] for name in ("Group", "Family", "Absent")} == {1}
    assert {"b0l1", "b1l0", "b3", "b3l0", "b3l1"} < {source_of(topic) for topic in topics.values()}
    assert "zzqx" in told and "qqzy" in told and topics["Absent"]["documents"] == 0


@pytest.mark.parametrize("model", ["noc-buddy", "lda"])
def test_a_guide_parts_what_the_search_would_not(train, model):
    """The two halves of theme 0 differ in one word."""
    documents = list(themed_documents([120, 120], 20, 0, separator=", "))
    for number, document in enumerate(documents[:120]):
        document["label"] = ("cats", "dogs")[number % 2]
        document["text"] += f", {document['label']}" * 2
    guide = '[[topic]]\nname="Cats"\nwords=["cats"]\n[[topic]]\nname="Dogs"\nwords=["dogs"]'
    topics, tags, _ = train(guide, documents, "--model", model)
    assert (
        tags["cats", "Cats"] > 45
        and tags["dogs", "Dogs"] > 45
        and tags["t1", "Cats"] == tags["t1", "Dogs"] == 0
    )
    assert len(topics) == 4


@pytest.mark.parametrize(
    ("guide", "cause"),
    [
        ("", "lists no topic"),
        ("[[topic]\n", "not valid TOML"),
        ('[[topics]]\nname="a"', "'topics' is not understood"),
        ('[[topic]]\nwords=["a"]', "lacks a name"),
        ('[[topic]]\nname="a"\nwords=[1]', "other than text"),
        ('[[topic]]\nname="a"', "no seed words"),
        ('[[topic]]\nname="a"\nwords=["x"]\n[[topic]]\nname="A"\nwords=["y"]', "two topics named"),
        ('[[topic]]\nname="a"\nwords=["x"]\nparent="b"', "not in the guide"),
        ('[[topic]]\nname="a"\nwords=["x"]\nparent="a"', "does not lead to the root"),
    ],
)
def test_a_bad_guide_is_refused_before_any_work(refused, small_corpus, tmp_path, guide, cause):
    (tmp_path / "guide.toml").write_text(guide)
    assert cause in refused("train", small_corpus, "-o", tmp_path / "run", "--guide", tmp_path / "guide.toml")


def test_a_run_cannot_change_its_guide_or_have_fewer_themes(refused, run, small_corpus, tmp_path):
    (tmp_path / "guide.toml").write_text(GUIDE)
    train = "train", small_corpus, "--guide", tmp_path / "guide.toml", "-o"
    assert "no --guide" in refused(*train, run)
    assert "the guide alone has 3" in refused(*train, tmp_path / "new", "--themes", 2)
