"""Draws the segment topics of NTSeg, given the words' topics (docs/models.md, "Segment topics")."""
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.rng cimport Random, uniform


cdef inline void normalise(double* weights, Py_ssize_t count) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t place
    for place in range(count):
        total += weights[place]
    total = 1 / total
    for place in range(count):
        weights[place] *= total


cdef inline int draw_place(const double* chances, Py_ssize_t count, Random* random) noexcept nogil:
    cdef double target = uniform(random)
    cdef int place = 0
    while place < count - 1 and target >= chances[place]:
        target -= chances[place]
        place += 1
    return place


def draw_segment_topics(
    const int64_t[::1] document_starts, const int64_t[::1] segment_starts, const int32_t[::1] topics,
    const double[:, ::1] priors, const double[::1] shares, double keeping, uint64_t seed,
):
    cdef Py_ssize_t document, segment, token, place, first, count = shares.shape[0]
    if priors.shape[1] != count or not 0 <= np.min(topics) <= np.max(topics) < priors.shape[0]:
        raise ValueError("expected a prior for each topic and segment topic")
    for starts, end in [
        (np.asarray(document_starts), segment_starts.shape[0] - 1), (np.asarray(segment_starts), topics.shape[0]),
    ]:
        if (np.diff(starts, prepend=0, append=end) < 0).any():
            raise ValueError("documents and segments must be consecutive")
    found = np.zeros(segment_starts.shape[0] - 1, np.int32), np.zeros(segment_starts.shape[0] - 1, np.uint8)
    cdef int32_t[::1] chosen = found[0]
    cdef uint8_t[::1] kept = found[1]
    cdef double[:, ::1] forward = np.empty((np.diff(document_starts).max(), count))
    cdef int32_t[::1] draws = np.zeros(priors.shape[0], np.int32)
    cdef double* here
    cdef double staying
    cdef Random random = Random(seed)
    with nogil:
        for document in range(document_starts.shape[0] - 1):
            first = document_starts[document]
            for segment in range(first, document_starts[document + 1]):
                here = &forward[segment - first, 0]
                for place in range(count):
                    here[place] = shares[place]
                    if segment > first:
                        here[place] += keeping * (here[place - count] - shares[place])
                for token in range(segment_starts[segment], segment_starts[segment + 1]):
                    for place in range(count):
                        here[place] *= priors[topics[token], place] + draws[topics[token]]
                    draws[topics[token]] += 1
                    normalise(here, count)
                for token in range(segment_starts[segment], segment_starts[segment + 1]):
                    draws[topics[token]] = 0
            for segment in range(document_starts[document + 1] - 1, first - 1, -1):
                here = &forward[segment - first, 0]
                if segment + 1 < document_starts[document + 1]:
                    place = chosen[segment] = chosen[segment + 1]
                    staying = keeping * here[place]
                    kept[segment + 1] = uniform(&random) * (staying + (1 - keeping) * shares[place]) < staying
                    if kept[segment + 1]:
                        continue
                chosen[segment] = draw_place(here, count, &random)
    return found
