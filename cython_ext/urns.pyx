"""Counts the draws and tables of the documents' urns, for the statistics of a job."""
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport qsort

import numpy as np

from cython_ext.rng cimport Random, uniform


cdef int compare(const void* first, const void* second) noexcept nogil:
    return (<const int32_t*> first)[0] - (<const int32_t*> second)[0]


def count_draws(
    const int64_t[::1] document_starts, const int32_t[::1] topics, const uint8_t[::1] draws,
    const int64_t[::1] parents, const double[::1] priors, uint64_t seed,
):
    cdef Py_ssize_t count = parents.shape[0], document, token, first, row, entry = 0
    if not 0 <= np.min(topics) <= np.max(topics) < count or priors.shape[0] != count:
        raise ValueError("a topic is out of range")
    depth, topic_at = 1, count - 1  # breadth first, so the last topic is among the deepest
    while topic_at:
        depth, topic_at = depth + 1, parents[topic_at]
    tables = np.zeros(count, np.int64)
    entries = np.empty((min(depth * topics.shape[0], count * (document_starts.shape[0] - 1)), 4), np.int32)
    cdef int64_t[::1] tables_view = tables
    cdef int32_t[:, ::1] out = entries
    cdef int32_t[::1] stopped, passed, is_listed, listed
    stopped, passed, is_listed, listed = np.zeros((4, count), np.int32)
    cdef Random random = Random(seed)
    cdef int topic, draw, reached
    with nogil:
        for document in range(document_starts.shape[0] - 1):
            first = entry
            for token in range(document_starts[document], document_starts[document + 1]):
                if not draws[token]:
                    continue
                topic = topics[token]
                stopped[topic] += draws[token]
                while not is_listed[topic]:
                    is_listed[topic], listed[entry - first] = True, topic
                    entry += 1
                    if topic:
                        topic = parents[topic]
            qsort(&listed[0], entry - first, sizeof(int32_t), compare)
            for row in range(entry - 1, first - 1, -1):
                topic = listed[row - first]
                reached = stopped[topic] + passed[topic]
                if topic:
                    passed[parents[topic]] += reached
                    for draw in range(reached):
                        tables_view[topic] += uniform(&random) * (priors[topic] + draw) <= priors[topic]
                out[row, 0], out[row, 1], out[row, 2], out[row, 3] = document, topic, stopped[topic], passed[topic]
                stopped[topic], passed[topic], is_listed[topic] = 0, 0, False
    return entries[:entry], tables
