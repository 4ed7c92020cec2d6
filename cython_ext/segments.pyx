"""Draws the segment topics of NTSeg, given the words' topics (docs/models.md, "Segment topics")."""
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.rng cimport Random, uniform


cdef bint rises_to(const int64_t[::1] starts, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t place
    for place in range(starts.shape[0] - 1):
        if not 0 <= starts[place] <= starts[place + 1] <= end:
            return False
    return True


cdef inline void weigh(double* weights, const double* priors, int draws, Py_ssize_t count) noexcept nogil:
    """Multiplies by one token's chance, and scales back to a sum of one."""
    cdef double even = 0, odd = 0
    cdef Py_ssize_t place
    for place in range(count):
        weights[place] *= priors[place] + draws
    for place in range(count // 2):  # two sums do not wait for each other
        even, odd = even + weights[2 * place], odd + weights[2 * place + 1]
    cdef double scale = 1 / (even + odd + count % 2 * weights[count - 1])
    for place in range(count):
        weights[place] *= scale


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
    cdef Py_ssize_t document, segment, token, place, first, longest = 1, count = shares.shape[0]
    if priors.shape[1] != count or not rises_to(document_starts, segment_starts.shape[0] - 1):
        raise ValueError("expected a prior for each segment topic, and documents of consecutive segments")
    if not rises_to(segment_starts, topics.shape[0]):
        raise ValueError("segments must be consecutive tokens")
    for token in range(topics.shape[0]):
        if not 0 <= topics[token] < priors.shape[0]:
            raise ValueError("a topic is out of range")
    for document in range(document_starts.shape[0] - 1):
        longest = max(longest, document_starts[document + 1] - document_starts[document])
    found = np.zeros(segment_starts.shape[0] - 1, np.int32), np.zeros(segment_starts.shape[0] - 1, np.uint8)
    cdef int32_t[::1] chosen = found[0]
    cdef uint8_t[::1] kept = found[1]
    cdef double[:, ::1] forward = np.empty((longest, count))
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
                    weigh(here, &priors[topics[token], 0], draws[topics[token]], count)
                    draws[topics[token]] += 1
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
