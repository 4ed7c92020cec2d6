"""Counts the draws and tables of the documents' urns, for the statistics of a job."""
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.rng cimport Random, uniform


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
