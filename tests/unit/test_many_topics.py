"""Thousands of topics cost no more than their counts do, and branches last."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from large_model import large_model, with_peak
from scipy import sparse

from noc_core.arrays import Tally, pair_keys, split_keys, sum_by
from noc_core.editing import regrouping
from noc_core.editing.carrying import carry_edits
from noc_core.editing.draft import Draft
from noc_core.editing.edits import Edits, edit_model
from noc_core.editing.guide_assignment import sort_leaves
from noc_core.evaluation.coherence import count_documents
from noc_core.evaluation.tree_scores import SCORED_SIZE, tree_scores
from noc_core.jobs.partitions import topic_bounds
from noc_core.matrices import CompactCounts, largest_products, paired_products, unit_rows
from noc_core.phrases import stretches
from noc_core.report import data
from noc_core.retraining.changes import Earlier, list_changes
from noc_core.retraining.lineage import inherit_ids
from noc_core.topics.catalogue import catalogue_of
from noc_core.topics.labels import label_topics
from noc_core.tree import Tree

TOPICS = 3000
DENSE = TOPICS * TOPICS * 8 / 10**6  # megabytes in one array of topics by topics
LIGHT = {"words": 20_000, "tokens": 100, "phrases": 6}


@pytest.fixture(scope="module")
def model():
    return large_model(TOPICS, **LIGHT)


def planted(parents, texts):
    """Each topic's text is {word: tokens}. Ids go in tens."""
    entries = np.array([(topic, *entry) for topic, text in enumerate(texts) for entry in text.items()])
    topics, words, counts = entries.T
    small = large_model(40, words=200, phrases=0)
    return replace(
        small,
        parameters=replace(small.parameters, tree=Tree(np.array(parents))),
        ids=np.arange(len(texts)) * 10,
        tokens=Tally.of(pair_keys(topics, words), counts),
        sizes=sum_by(topics, counts, len(texts)),
    )


def ids_after(last, new):
    return inherit_ids(new, last, 1000, {})[0].ids.tolist()


def test_a_branch_follows_its_leaves_and_not_its_own_words():
    leaves = [{word: 50} for word in range(10, 16)]
    last = planted([-1, 0, 0, 1, 1, 1, 2, 2, 2], [{0: 9}, {1: 5}, {2: 5}, *leaves])
    new = planted([-1, 0, 0, 1, 1, 2, 2, 2, 2], [{0: 9}, {1: 5}, {3: 5}, *leaves[4:], *leaves[:4]])
    assert ids_after(last, new) == [0, 20, 10, 70, 80, 30, 40, 50, 60]


def test_a_branch_whose_leaves_are_cut_anew_is_known_by_all_its_words():
    rows = [{10 + 3 * row + column: 50 for column in range(3)} for row in range(3)]
    columns = [{10 + 3 * row + column: 50 for row in range(3)} for column in range(3)]
    last = planted([-1, 0, 0, 1, 1, 1], [{0: 9}, {1: 5}, {5: 400}, *rows])
    new = planted([-1, 0, 0, 1, 1, 1], [{0: 9}, {2: 5}, {5: 400}, *columns])
    assert ids_after(last, new) == [0, 10, 20, 1000, 1001, 1002]


def test_a_divided_leaf_is_the_parent_of_its_parts_and_the_reverse():
    whole = planted([-1, 0, 0], [{0: 9}, {1: 60, 2: 40}, {5: 90}])
    divided = planted([-1, 0, 0, 2, 2], [{0: 9}, {5: 90}, {3: 2}, {1: 60}, {2: 40}])
    assert ids_after(whole, divided) == [0, 20, 10, 1000, 1001]
    assert ids_after(divided, whole) == [0, 20, 10]


def test_a_leaf_that_only_gains_a_sibling_stays_a_leaf():
    last = planted([-1, 0, 0], [{0: 9}, {1: 100}, {5: 90}])
    new = planted([-1, 0, 0, 1, 1], [{0: 9}, {3: 2}, {5: 90}, {1: 100}, {2: 20}])
    assert ids_after(last, new) == [0, 1000, 20, 10, 1001]


def test_a_topic_is_not_dropped_for_coming_under_a_dropped_branch():
    texts = [{0: 9}, {1: 5}, {5: 90}, {6: 30}, {10: 50}, {11: 50}]
    last = edit_model(planted([-1, 0, 0, 0, 1, 1], texts), Edits(drops=[10]))
    new, origins = inherit_ids(planted([-1, 0, 0, 1, 1, 1], texts), last, 1000, {})
    assert set(carry_edits(last, new, origins, 1000).topics) == {20, 30}


@pytest.mark.thorough
def test_thousands_of_topics_keep_their_ids(model):
    again = large_model(TOPICS, sample=1, **LIGHT)
    (new, _), peak = with_peak(lambda: inherit_ids(again, model, TOPICS, {}))
    is_inner = model.parameters.tree.child_counts() > 0
    assert (new.ids == model.ids)[is_inner].mean() > 0.95 and (new.ids == model.ids)[~is_inner].mean() > 0.95
    assert peak < DENSE
    changes, peak = with_peak(lambda: list_changes(new, Earlier.of(model)))
    assert len(changes["kept"]) == (new.ids < TOPICS).sum() and peak < DENSE


@pytest.mark.thorough
def test_labels_tell_thousands_of_topics_apart(model):
    labels, peak = with_peak(lambda: label_topics(catalogue_of(model)))
    assert len(set(labels)) > 0.99 * TOPICS and peak < DENSE


def test_a_guide_finds_its_leaf_among_thousands(model):
    leaves = np.flatnonzero(model.parameters.tree.child_counts() == 0)
    users, documents = model.word_documents()[leaves], model.usage.documents[leaves]
    leaf = documents.argmax()
    telling = np.argsort(-users[leaf].toarray()[0] / (users.sum(axis=0).A1 + 5))[:3]
    given, holders = np.full(len(leaves), -1), users[:, telling].max(axis=1).toarray()
    homes, peak = with_peak(lambda: sort_leaves(users, documents, holders, given))
    assert homes[leaf] == 0 and (homes == 0).sum() < 0.02 * TOPICS and peak < DENSE


def test_a_draft_knows_its_children_after_every_kind_of_change(model):
    draft = Draft(model)
    draft.hang(TOPICS - 1, 2)
    draft.absorb(3, 4)
    draft.renumber(4, draft.next_id + 5)
    draft.drop(1)
    draft.add(2)
    assert sorted(draft.subtree(0)[1:]) == sorted(draft.topics)
    assert all(topic in draft.children(shown.parent) for topic, shown in draft.topics.items())
    assert {topic for topic in draft.topics if draft.has_words(topic)} == set(draft.owners) - {0, -1}


def test_themes_of_a_large_tree_keep_its_small_branches(monkeypatch):
    monkeypatch.setattr(regrouping, "MOST_UNITS", 30)
    model = large_model(200, words=2000)
    edited = edit_model(model, Edits(themes=4))
    before, after = model.parameters.tree.child_counts(), catalogue_of(edited).tree.child_counts()
    assert after[0] == 4 and after[1:5].sum() < 30 + before.max()
    assert set(np.flatnonzero(before == 0)) <= set(catalogue_of(edited).ids)


def test_affinities_are_the_means_over_all_pairs():
    model = large_model(120, words=500)
    parents, levels = model.parameters.tree.parents, model.parameters.tree.levels()
    rows = model.word_tokens().toarray()
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    deep = np.flatnonzero((levels > 1) & (model.sizes > SCORED_SIZE))
    pairs = [
        (above, topic) for above in set(parents[deep]) for topic in deep if levels[above] + 1 == levels[topic]
    ]
    scores = tree_scores(model)
    for name, is_child in [("child_affinity", True), ("non_child_affinity", False)]:
        cosines = [
            rows[above] @ rows[topic] for above, topic in pairs if (parents[topic] == above) == is_child
        ]
        assert scores[name] == pytest.approx(np.mean(cosines))


def test_sparse_products_are_those_of_dense_rows():
    random = np.random.default_rng(0)
    first, second = (random.random((rows, 30)) * (random.random((rows, 30)) < 0.2) for rows in (300, 40))
    first[7] = 0
    units = [unit_rows(sparse.csr_matrix(each)) for each in (first, second)]
    lengths = [np.linalg.norm(each, axis=1).clip(1e-9) for each in (first, second)]
    cosines = first @ second.T / np.outer(*lengths)
    rows, others = random.integers(300, size=500), random.integers(40, size=500)
    assert paired_products(*units, rows, others) == pytest.approx(cosines[rows, others])
    assert np.sort(largest_products(*units, 3).toarray())[:, -4:] == pytest.approx(
        np.sort(cosines)[:, -4:] * [0, 1, 1, 1]
    )


@pytest.mark.parametrize("largest", [255, 256, 65_535, 65_536])
def test_compact_counts_lose_nothing_at_the_edge_of_a_type(largest):
    dense = np.zeros((3, largest + 1), np.int32)
    dense[0, 1], dense[2, 0], dense[2, largest] = 3, largest, 1
    compact = CompactCounts.of(sparse.csr_matrix(dense))
    assert (compact.matrix(largest + 1).toarray() == dense).all()
    assert compact.at(np.array([2, 1, 2, 0]), np.array([0, 0, largest, largest + 9])).tolist() == [
        largest,
        0,
        1,
        0,
    ]


def test_pairs_are_counted_across_batches_of_documents():
    class Documents:
        words = np.random.default_rng(0).integers(70, size=5000 * 8)

        def __len__(self):
            return 5000

        def document_of_token(self):
            return np.repeat(np.arange(5000), 8)

    holds = np.zeros((5000, 70), int)
    holds[Documents().document_of_token(), Documents.words] = 1
    pairs = pair_keys(*np.array(list(combinations(range(5, 65), 2))).T)
    assert (count_documents(Documents(), pairs).values == (holds.T @ holds)[split_keys(pairs)]).all()


def test_more_topics_share_the_room_of_the_page(monkeypatch):
    monkeypatch.setattr(data, "FULLY_SEARCHED_TOPICS", 20)
    page = data.model_data(large_model(100, words=5000))
    assert page["searched"] == {"words": 40, "phrases": data.LISTED}
    assert max(len(topic["phrases"]) for topic in page["topics"]) == data.LISTED
    assert 40 <= np.mean([len(topic["words"]) for topic in page["topics"]]) < 80


def test_more_topics_share_the_room_for_stretches(model):
    limits = stretches.stretch_limits(model.sizes)
    assert limits[0] == stretches.STRETCHES_PER_TOPIC and limits.min() == stretches.SHARED_STRETCHES / TOPICS
    assert limits.sum() < 2 * stretches.SHARED_STRETCHES
    assert (stretches.stretch_limits(model.sizes[:300]) == stretches.STRETCHES_PER_TOPIC).all()


def test_branches_are_spread_over_the_partitions(model):
    tree = Tree(np.concatenate([[-1], np.zeros(40, int), np.repeat(np.arange(1, 41), 10)]))
    parameters = replace(model.parameters, tree=tree, weights=tree.shares_among_siblings(np.ones(len(tree))))
    bounds = np.array(topic_bounds(parameters, 1, 20))
    assert ((bounds > 1) & (bounds <= 41)).sum() in (4, 5)  # a quarter of the tokens stop at the branches
