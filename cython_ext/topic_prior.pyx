"""Turns documents' draws into their mixes (docs/models.md, "Topic prior")."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

import numpy as np

from cython_ext.shortlist cimport UNLISTED, Shortlist, append, list_all, list_root, predict_topics


cdef struct Share:
    int32_t document
    int32_t topic
    double own
    double handed


cdef void list_heavy(Shortlist* listed, const uint8_t* wanted, double least, double* bounds, double* rest) noexcept nogil:
    """Lists the wanted topics, and those whose subtrees may weigh `least`. `rest` sums the other children's priors."""
    cdef int topic, child, place = 0
    cdef double bound
    list_root(listed)
    bounds[0] = 1
    while place < listed.length:
        topic, rest[place] = listed.topics[place].topic, 0
        for child in range(listed.first_children[topic], listed.first_children[topic + 1]):
            # Without draws of its own, a subtree gets no more of its parent's weight than its prior share.
            bound = bounds[place] if wanted[child] else bounds[place] * listed.whole[child].reach / listed.whole[topic].choices
            if bound >= least or wanted[child]:
                bounds[listed.length] = bound
                append(listed, listed.whole[child], place)
            else:
                rest[place] += listed.whole[child].reach
        place += 1


@cython.final
cdef class TopicPrior:
    def __init__(self, parents, priors):
        cdef int topics = len(parents)
        below_root = np.asarray(parents[1:], np.int64)
        if priors.shape != (topics, 4) or not topics:
            raise ValueError("expected four priors for each topic")
        if (np.diff(below_root, prepend=0) < 0).any() or (below_root > np.arange(topics - 1)).any():
            raise ValueError("topics must come breadth first")
        whole = np.zeros(topics, "i4,i4,f4,f4,f4,f4")
        for name, column in zip(whole.dtype.names, [np.arange(topics), np.append(0, below_root), *priors.T]):
            whole[name] = column
        self.whole, self.topics, self.scratch = whole, whole.copy(), np.zeros((2, topics), np.float32)
        self.places = np.full(topics, UNLISTED, np.int32)
        self.first_children = 1 + np.searchsorted(below_root, np.arange(topics + 1)).astype(np.int32)
        self.listed = Shortlist(
            0, 0, &self.topics[0], &self.places[0], &self.whole[0], &self.first_children[0],
            &self.scratch[0, 0], &self.scratch[1, 0],
        )

    def __len__(self):
        return self.whole.shape[0]

    def mixes(self, const float[:, ::1] draws):
        if draws.shape[1] != self.whole.shape[0]:
            raise ValueError("expected draws for each topic")
        mixes = np.empty_like(draws)
        cdef float[:, ::1] out = mixes
        cdef Py_ssize_t document
        with nogil:
            list_all(&self.listed, self.whole.shape[0])
            for document in range(draws.shape[0]):
                predict_topics(&self.listed, &draws[document, 0], &out[document, 0])
        return mixes

    def sparse_mixes(
        self, const int64_t[::1] starts, const uint16_t[::1] topics, const float[::1] draws,
        const uint8_t[::1] kept, double least, bint descends,
    ):
        cdef int count = self.whole.shape[0], place, topic
        if kept.shape[0] != count or np.max(topics, initial=0) >= count or topics.shape[0] != draws.shape[0]:
            raise ValueError("expected a flag for each topic, and a topic for each draw")
        if (np.diff(starts, prepend=0, append=draws.shape[0]) < 0).any():
            raise ValueError("documents must be consecutive draws")
        cdef Shortlist* listed = &self.listed
        cdef uint8_t[::1] wanted = np.array(kept)
        cdef float[::1] by_topic, by_place, mix
        cdef double[::1] bounds, handed
        by_topic, by_place, mix = np.zeros((3, count), np.float32)
        bounds, handed = np.zeros((2, count))
        cdef Share[::1] shares = np.zeros(count, [("document", "i4"), ("topic", "i4"), ("own", "f8"), ("handed", "f8")])
        cdef Py_ssize_t document, draw, entry = 0
        cdef double total
        with nogil:
            for document in range(starts.shape[0] - 1):
                if starts[document] == starts[document + 1]:
                    continue
                for draw in range(starts[document], starts[document + 1]):
                    topic = topics[draw]
                    by_topic[topic] = draws[draw]
                    while not wanted[topic]:
                        wanted[topic], topic = True, self.whole[topic].parent
                if descends:
                    list_heavy(listed, &wanted[0], least, &bounds[0], &handed[0])
                else:
                    list_all(listed, count)
                for place in range(listed.length):
                    by_place[place] = by_topic[listed.topics[place].topic]
                predict_topics(listed, &by_place[0], &mix[0])
                total = 0  # which is not quite one, in single precision
                for place in range(listed.length):
                    handed[place] = handed[place] * listed.scales[place] if descends and place < listed.inner else 0
                    total += mix[place] + handed[place]
                if entry + listed.length > shares.shape[0]:
                    with gil:
                        shares = np.tile(shares.base, 2)
                for place in range(listed.length - 1, -1, -1):
                    topic = listed.topics[place].topic
                    if wanted[topic] or mix[place] + handed[place] >= least * total:
                        shares[entry] = Share(document, topic, mix[place] / total, handed[place] / total)
                        entry += 1
                        wanted[self.whole[topic].parent] = True
                    else:
                        handed[listed.topics[place].parent] += mix[place] + handed[place]
                    by_topic[topic], wanted[topic] = 0, kept[topic]
        return shares.base[:entry]
