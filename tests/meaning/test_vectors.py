import logging
import time

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from noc_core.meaning.cache import VectorCache, VectorTable
from noc_core.meaning.spans import SPAN_BYTES, span_key, spans_of
from noc_core.meaning.vectors import LENGTH, Embeddings, as_vectors, cosines, nearest
from noc_core.reading.documents import Document
from noc_core.training.embedding import _progress
from noc_core.tree_search.landmarks import Landmarks


def test_products_are_exact_even_for_the_longest_vectors():
    values = np.random.default_rng(0).normal(size=(40, 4096))
    values[:2] = 1
    vectors = as_vectors(values)
    exact = vectors.astype(np.int64) @ vectors.astype(np.int64).T
    assert abs(exact).max() < 2**24
    assert (cosines(vectors, vectors) == exact.astype(np.float32) / LENGTH**2).all()


def test_the_nearest_are_those_of_a_plain_sort():
    vectors, others = (as_vectors(np.random.default_rng(seed).normal(size=(50, 8))) for seed in (0, 1))
    for row, found in zip(vectors.astype(int) @ others.T, nearest(vectors, others, 3), strict=True):
        assert set(found.indices) == set(np.argsort(-row)[:3])


def test_a_passage_averages_the_spans_that_it_overlaps():
    spans = Embeddings(as_vectors(np.eye(4)), np.array([0, 1, 1, 4]))
    found = spans.of_passages(np.array([0, 5, 7, 37]), np.array([0, 5, 7, 22, 37]))
    assert (found == as_vectors(np.array([[1, 0, 0, 0], [0, 0, 0, 0], [0, 2, 1, 0], [0, 0, 1, 2]]))).all()


def test_all_spans_count_where_there_are_more_than_tokens():
    spans, starts = Embeddings(as_vectors(np.eye(4)), np.array([0, 4])), np.array([0, 2])
    assert spans.of_passages(starts, starts).tolist() == [[LENGTH // 2] * 4]


def test_copies_of_a_vector_share_one_landmark():
    vectors = as_vectors(np.random.default_rng(0).normal(size=(600, 8)))
    vectors[:300] = vectors[0]
    assert Landmarks.fit(vectors, np.random.default_rng(0)).points.any(axis=1).all()


@given(st.lists(st.text("abcé語", min_size=1, max_size=90), min_size=1, max_size=60))
def test_spans_hold_the_whole_text_in_short_pieces(words):
    spans = spans_of(Document("", "\n ".join(words)))
    assert "".join(spans).replace(" ", "") == "".join(words)
    assert all(0 < len(span) <= SPAN_BYTES + 41 for span in spans)


def test_a_text_has_one_key_however_it_was_saved():
    texts = "Late parcel", " Late\r\nparcel\r\n", "<p>Late <b>parcel</b></p>"
    assert {span_key(span.encode()) for text in texts for span in spans_of(Document("", text))} == {
        8940850036318630491
    }


def test_the_progress_tells_the_time_left(tmp_path, caplog):
    cache, deadline = VectorCache(str(tmp_path), "0" * 32), time.monotonic() + 60
    with caplog.at_level(logging.INFO, "noc_core"), _progress(cache, 4):
        cache.put(VectorTable(np.array([1]), np.ones((1, 2), np.int16)))
        while not caplog.messages and time.monotonic() < deadline:
            time.sleep(0.05)
    assert caplog.messages[0].startswith("Embedding, 25% done, 0:0")
