"""Sums over the Polya urns of documents and topics, for the evidence of a job."""
from libc.math cimport lgamma, log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.rng cimport Random, uniform

cdef enum:
    SHORT_PRODUCT = 12  # factors; cheaper than four log-gammas, and far from overflow


def count_draws(
    const int64_t[::1] document_starts, const int32_t[::1] topics, const uint8_t[::1] draws,
    const int64_t[::1] parents, const double[::1] priors, uint64_t seed,
):
    cdef Py_ssize_t count = parents.shape[0], document, token, entry = 0
    if not 0 <= np.min(topics) <= np.max(topics) < count or priors.shape[0] != count:
        raise ValueError("a topic is out of range")
    depth, topic_at = 1, count - 1  # breadth first, so the last topic is among the deepest
    while topic_at:
        depth, topic_at = depth + 1, parents[topic_at]
    tables = np.zeros(count, np.int64)
    entries = np.empty((min(depth * topics.shape[0], count * (document_starts.shape[0] - 1)), 4), np.int32)
    cdef int64_t[::1] tables_view = tables
    cdef int32_t[:, ::1] out = entries
    cdef int32_t[::1] reached = np.zeros(count, np.int32)
    cdef int32_t[::1] stopped = np.zeros(count, np.int32)
    cdef Random random = Random(seed)
    cdef int topic, draw
    with nogil:
        for document in range(document_starts.shape[0] - 1):
            for token in range(document_starts[document], document_starts[document + 1]):
                stopped[topics[token]] += draws[token]
            for topic in range(count - 1, -1, -1):
                reached[topic] += stopped[topic]
                if reached[topic]:
                    if topic:
                        reached[parents[topic]] += reached[topic]
                        for draw in range(reached[topic]):
                            tables_view[topic] += uniform(&random) * (priors[topic] + draw) <= priors[topic]
                    entry += 1
            token = entry
            for topic in range(count - 1, -1, -1):
                if reached[topic]:
                    token -= 1
                    out[token, 0], out[token, 1] = document, topic
                    out[token, 2], out[token, 3] = stopped[topic], reached[topic] - stopped[topic]
                    stopped[topic] = reached[topic] = 0
    return entries[:entry], tables


cdef inline double pooling_gain(int64_t first, int64_t second, double prior) noexcept nogil:
    cdef int64_t step, fewer = min(first, second), more = max(first, second)
    cdef double together = 1, apart = 1
    if fewer > SHORT_PRODUCT:
        return lgamma(prior + first + second) + lgamma(prior) - lgamma(prior + first) - lgamma(prior + second)
    for step in range(fewer):
        together *= prior + more + step
        apart *= prior + step
    return log(together / apart)


def pool_relatives(
    const int64_t[::1] keys, const int64_t[::1] counts, const int64_t[::1] parents,
    const double[:, ::1] pair_priors, const double[::1] row_priors,
):
    cdef const int64_t[::1] first_siblings = np.searchsorted(parents, parents)
    cdef Py_ssize_t entry, other, start = 0, topics = parents.shape[0]
    if pair_priors.shape[0] != topics or pair_priors.shape[1] <= (np.arange(topics) - first_siblings).max():
        raise ValueError("expected a prior for each pair of relatives")
    if keys.shape[0] and (
        keys[keys.shape[0] - 1] >> 32 >= row_priors.shape[0] or (np.asarray(keys) & 0xFFFFFFFF).max() >= topics
    ):
        raise ValueError("a row or topic is out of range")
    gains = np.zeros_like(pair_priors)
    cdef double[:, ::1] sums = gains
    cdef int64_t[::1] entry_of = np.full(topics + 1, -1)  # [topic + 1]: its latest entry
    cdef int64_t topic, place
    cdef double scale
    with nogil:
        for entry in range(keys.shape[0]):
            if keys[entry] >> 32 != keys[start] >> 32:
                start = entry
            topic, scale = keys[entry] & 0xFFFFFFFFLL, row_priors[keys[entry] >> 32]
            entry_of[topic + 1] = entry
            other = entry_of[parents[topic] + 1]
            if other >= start:
                place = topic - first_siblings[topic]
                sums[topic, place] += pooling_gain(counts[entry], counts[other], scale * pair_priors[topic, place])
            for other in range(entry - 1, start - 1, -1):
                place = (keys[other] & 0xFFFFFFFFLL) - first_siblings[topic]
                if place < 0:
                    break
                sums[topic, place] += pooling_gain(counts[entry], counts[other], scale * pair_priors[topic, place])
    return gains
