"""Which texts get a topic, and how sure noc is of it."""

import json
import math

import numpy as np
import pytest
from planted import tangled_documents, theme_words, themed_documents, write_documents

from noc_core import TopicModel
from noc_core.corpus.passages import Passages
from noc_core.errors import InputError
from noc_core.inference import classifier
from noc_core.inference.classifier import Classifier, CutDocuments
from noc_core.model.leaf_words import LeafWords


@pytest.fixture
def tag(noc, tmp_path):
    def tag(documents, *options):
        listed = [{"text": each} if isinstance(each, str) else each for each in documents]
        printed = noc("infer", tmp_path / "run", write_documents(tmp_path / "new.jsonl", listed), *options)
        return list(map(json.loads, printed.stdout.splitlines()))

    return tag


@pytest.fixture
def train(noc, tmp_path):
    return lambda documents, *options: noc(
        "train", write_documents(tmp_path / "in.jsonl", documents), "-o", tmp_path / "run", *options
    )


def refused(rows):
    return np.mean([row["fit"] == "none" for row in rows])


@pytest.mark.parametrize("seed", range(3))
def test_a_new_subject_gets_no_topic_and_known_ones_do(train, tag, seed):
    train(themed_documents([80] * 4, 14, seed, common=8), "--seed", seed)
    known = list(themed_documents([25] * 4, 14, seed + 10, common=8))
    new = list(themed_documents([0, 0, 0, 0, 100], 14, seed + 10, common=8))
    rows = tag(known)
    assert refused(tag(new)) >= 0.9 and refused(rows) <= 0.02
    assert (
        len({(row["topic"], each["label"]) for row, each in zip(rows, known, strict=True) if row["topic"]})
        == 4
    )
    assert refused(tag(new, "--min-confidence", 0)) == 0


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(3))
def test_a_topics_own_word_is_enough_unless_unknown_words_drown_it(train, tag, seed):
    train(themed_documents([60] * 4, 40, seed, common=20), "--seed", seed)
    own = theme_words(2)[0]
    whole, *rows = tag(
        [" ".join(theme_words(2)), own, f"{own} rootw0", f"{own} chest pain left arm numb dizzy"]
    )
    assert [row["topic"] for row in rows] == [whole["topic"], whole["topic"], 0]
    assert whole["confidence"] > rows[0]["confidence"] > 0.5 > rows[2]["confidence"]


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(3))
def test_a_word_that_one_topic_owns_outweighs_one_that_several_use(train, tag, seed):
    random, documents = np.random.default_rng(seed), list(themed_documents([80] * 5, 5, seed))
    for document in documents:
        chance = {"t0": 0, "t1": 0.7}.get(document["label"], 0.1)
        document["text"] += " security" * (random.random() < chance)
        document["text"] += " sharepoint" * (document["label"] == "t0" and random.random() < 0.6)
    train(documents, "--seed", seed)
    product, title = tag([" ".join(theme_words(0)), "SharePoint Security"])
    assert title["topic"] == product["topic"] != 0


def test_a_text_on_two_known_subjects_gets_one_of_them(train, tag):
    train(themed_documents([60] * 4, 30, 0, common=10))
    first, second, both = tag(
        [" ".join(each) for each in (theme_words(0), theme_words(1), theme_words(0) + theme_words(1)[:10])]
    )
    assert both["topic"] == first["topic"] not in (0, second["topic"])
    assert 0.5 <= tag(["t0w0 t0w1 t0w2 t1w0 t1w1 t1w2"])[0]["confidence"] < 0.9 < first["confidence"]


@pytest.mark.thorough
def test_where_subjects_overlap_at_most_a_tenth_of_known_texts_is_refused(train, tag):
    documents = list(tangled_documents(3500, 0, length=6))
    train(documents[:2500], "--sweeps", 5)
    rows = tag(documents[2500:])
    assert 0.02 < refused(rows) <= 0.11
    assert all((row["fit"] == "none") == (row["confidence"] < 0.5) for row in rows)


def test_python_can_move_the_limit():
    model = TopicModel(sweeps=5).fit([each["text"] for each in themed_documents([40] * 3, 14, 0)])
    texts = [" ".join(theme_words(0)), f"{theme_words(0)[0]} chest pain left arm numb dizzy"]
    topic, refusal = model.predict(texts)
    assert topic != refusal == 0
    assert list(model.predict(texts, min_confidence=0)) == [topic, topic]
    assert list(model.document_table(texts, min_confidence=0).topic) == [topic, topic]
    with pytest.raises(InputError, match="min_confidence is 50"):
        model.predict(texts, min_confidence=50)


def plain_chances(passages, leaves, text, words):
    """Naive Bayes, as docs/tags.md states it."""
    counts = {leaf: [0] * words for leaf in leaves}
    for passage, leaf in zip(passages, leaves, strict=True):
        for word in set(passage):
            counts[leaf][word] += 1
    holders = [sum(own[word] > 0 for own in counts.values()) for word in range(words)]
    base = [(each + 0.5) / (sum(holders) + words / 2) for each in holders]
    listed, scores = {word for word in text if holders[word]}, {}
    for leaf, own in counts.items():
        spare = 1 + 0.9 * sum(map(bool, own))
        chances = [(max(own[word] - 0.9, 0) + spare * base[word]) / (sum(own) + 1) for word in listed]
        scores[leaf] = (leaves.count(leaf) * math.prod(chances)) ** math.sqrt(4 / max(len(listed), 4))
    kept = {leaf: score for leaf, score in scores.items() if score >= 0.01 * max(scores.values())}
    return {leaf: score / sum(kept.values()) for leaf, score in kept.items()}


@pytest.mark.parametrize(("discount", "agrees"), [(classifier.DISCOUNT, True), (0.8, False)])
def test_the_chances_are_those_of_the_formula_and_not_of_a_wrong_one(discount, agrees):
    random = np.random.default_rng(0)
    passages, texts = (
        [random.integers(60, size=random.integers(1, 12)).tolist() for _ in range(40)] for _ in "ab"
    )
    leaves = random.choice([1, 2, 4, 5, 7], 40)

    def as_passages(lists):
        return Passages(np.concatenate(lists).astype(np.int32), np.array(list(map(len, lists))))

    found = Classifier.of(LeafWords.of(as_passages(passages), leaves, 8), 60, None, discount).weigh(
        CutDocuments(as_passages(texts), np.zeros(40), np.arange(41))
    )[0]
    expected = [plain_chances(passages, leaves.tolist(), text, 60) for text in texts]
    table = [[each.get(leaf, 0) for leaf in range(8)] for each in expected]
    assert np.allclose(found.toarray(), table, atol=1e-4) == agrees


@pytest.mark.thorough
@pytest.mark.parametrize("sizes", [[300, 60, 40], [450, 25, 25], [150, 150]], ids=str)
def test_a_theme_that_is_most_of_the_corpus_is_as_sure_as_the_others(train, tag, sizes):
    train(themed_documents(sizes, 14, 0, common=8))
    rows = tag(themed_documents([200], 14, 1, common=8))
    assert refused(rows) <= 0.01 and np.median([row["confidence"] for row in rows]) > 0.8
