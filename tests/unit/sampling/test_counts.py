from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kernels import FIVE, THREE, Chain, make_story, spell
from reference.recount import recount
from tiers import mostly_thorough

from noc_core.corpus.encoded import EncodedDocuments
from noc_core.corpus.ngrams import Ngrams
from noc_core.model.counts import Counts

tokens = st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3), st.booleans()), min_size=1, max_size=40)
corpora = st.lists(
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=20), min_size=1, max_size=3),
    min_size=1,
    max_size=4,
)


def columns(drawn):
    topics, words, wishes = map(np.array, zip(*drawn, strict=True))
    return topics, words, wishes & (np.diff(topics, prepend=-1) == 0)


def spelled(counts):
    ngrams = counts.ngrams
    return {
        (topic, *spell(ngrams, row)): counts.occurrences[row] for row, topic in enumerate(ngrams.topics())
    }


@given(st.lists(tokens, min_size=1, max_size=4), st.integers(1, 4))
def test_summed_parts_equal_a_recount(shards, order):
    parts = [Counts.of(*columns(shard), order) for shard in shards]
    expected = sum((recount(*columns(shard), order) for shard in shards), Counter())
    assert spelled(Counts.total(parts)) == expected
    halves = [part.select(part.ngrams.topics() % 2 == half) for part in parts[::-1] for half in (0, 1)]
    assert spelled(Counts.total(halves)) == expected


@given(tokens, st.integers(1, 4), st.sets(st.integers(1, 3)))
def test_counts_split_by_topic_and_join_again(drawn, order, cuts):
    counts, bounds = Counts.of(*columns(drawn), order), [0, *sorted(cuts), 4]
    parts = list(counts.split(bounds))
    for part, topics in zip(parts, map(range, bounds, bounds[1:]), strict=True):
        assert spelled(part) == {key: count for key, count in spelled(counts).items() if key[0] in topics}
    ngrams, occurrences = Ngrams.concatenate(
        [part.ngrams for part in parts], [part.occurrences for part in parts]
    )
    assert ngrams.keys.tolist() == counts.ngrams.keys.tolist() and spelled(
        Counts(ngrams, occurrences)
    ) == spelled(counts)


@pytest.mark.parametrize(
    "model",
    mostly_thorough(
        ["noc", "noc-buddy", "crf-bc", "pdlda", "ldacol", "btm", "tng"], quick=["noc-buddy", "crf-bc"]
    ),
)
@given(documents=corpora, least=st.integers(2, 5))
def test_a_shard_makes_up_its_own_rare_dishes(model, documents, least):
    def loaded(chain):
        grams, topics, rows, totals = chain.counts.dishes.export()
        return dict(zip(zip(grams, topics, strict=True), rows, strict=True)), totals.tolist()

    whole, thinned = (Chain(make_story(*THREE, model), documents, least=each) for each in (1, least))
    (dishes, totals), (found, found_totals) = loaded(whole), loaded(thinned)
    assert found.keys() == dishes.keys() and found_totals == totals
    assert all((found[key] <= dishes[key]).all() for key in found)
    assert np.array_equal(thinned.counts.extras.buddies, whole.counts.extras.buddies)
    for seed in range(30):
        thinned.sampler.sweep(seed)
    assert all(min(row) >= 0 and row[1] <= row[0] for row in loaded(thinned)[0].values())


@pytest.mark.parametrize("model", ["noc", "noc-buddy"])
@given(documents=corpora)
def test_after_sweeps_the_kernel_holds_a_seating_of_its_assignments(model, documents):
    chain = Chain(make_story(*FIVE, model), documents)
    for seed in range(30):
        chain.sampler.sweep(seed)
    grams, topics, rows, totals = chain.counts.dishes.export()
    dishes = {
        (topic, *spell(chain.shard.ngrams, gram)): row
        for gram, topic, row in zip(grams, topics, rows, strict=True)
    }
    occurrences = recount(chain.assignments.topics, chain.shard.documents.words, chain.assignments.links, 3)
    assert set(dishes) == set(occurrences) and len(dishes) == len(rows)

    def summed(keys):
        return sum((dishes[key][:2] for key in keys), np.zeros(2)).tolist()

    for key, (customers, tables, *followers) in dishes.items():
        longer = [other for other in dishes if len(other) == len(key) + 1 and (other[0], *other[2:]) == key]
        assert customers == occurrences[key] + sum(dishes[other][1] - occurrences[other] for other in longer)
        assert 1 <= tables <= customers
        assert followers == summed(other for other in dishes if other[:-1] == key)
    assert totals.tolist() == [summed(key for key in dishes if key[:-1] == (topic,)) for topic in range(5)]


@given(corpora)
def test_a_dropped_word_ends_its_run(documents):
    kept = EncodedDocuments.of(documents, int).translate(np.array([1, -1, 0]))
    runs = ["".join(map(str, run)) for run in np.split(kept.words, kept.run_starts[1:])]
    for number, document in enumerate(documents):
        text = " ".join("".join("1 0"[word] for word in run) for run in document)
        assert runs[kept.document_starts[number] : kept.document_starts[number + 1]] == text.split()
