"""The Gibbs sweep over one shard."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.ambiguity cimport Ambiguity
from cython_ext.dishes cimport Dishes, Words
from cython_ext.mix cimport TopicMix, clear, count_draw, refresh_all
from cython_ext.proposal cimport MAX_RUN, Slot

cdef extern from *:
    void __builtin_prefetch(const void*) nogil

LONGEST_RUN = MAX_RUN


cdef inline void prefetch(const Words* words, Py_ssize_t token) noexcept nogil:
    # Menus lie all over memory, and which ones come next is known.
    cdef int length
    cdef const int32_t* grams = words.grams + token * words.order
    cdef const char* dishes = <char*> (words.dishes + words.menus[grams[0]].start)
    __builtin_prefetch(dishes)
    __builtin_prefetch(dishes + 64)
    __builtin_prefetch(dishes + 128)
    for length in range(1, words.order):
        __builtin_prefetch(words.dishes + words.menus[max(grams[length], 0)].start)
    for length in range(words.order):
        __builtin_prefetch(words.menus + max(grams[4 * words.order + length], 0))


@cython.final
cdef class Sampler:
    def __init__(self, Dishes dishes, TopicMix mix, document_starts, run_starts, topics, links, switches):
        cdef int place, count = mix.mix.topics
        lengths = np.diff(run_starts)
        if not (dishes.topics == count and dishes.tokens == len(topics) == len(links) == run_starts[len(lengths)]):
            raise ValueError("the arrays' shapes do not agree")
        if run_starts[0] != 0 or not 1 <= lengths.min() <= lengths.max() <= (MAX_RUN if dishes.words.order > 1 else 1):
            raise ValueError("a run is empty or too long")
        if (np.diff(document_starts, prepend=0, append=len(lengths)) < 0).any():
            raise ValueError("documents must be consecutive runs")
        if not 0 <= topics.min() <= topics.max() < count or links[run_starts[:len(lengths)]].any():
            raise ValueError("a topic is out of range, or a run starts with a link")
        self.dishes, self.mix = dishes, mix
        self.document_starts, self.run_starts = document_starts, run_starts
        mix.mix.totals = dishes.words.totals
        self.state.words, self.state.mix = &dishes.words, &mix.mix

        cdef int32_t[::1] topics_view = topics
        cdef uint8_t[::1] links_view = links
        cdef double[:, ::1] switches_view = switches
        self.state.topics, self.state.links = &topics_view[0], &links_view[0]
        if switches is not None:
            if switches.shape != (dishes.unigrams, 2):
                raise ValueError("expected a switch for each word")
            self.state.switches = <Switch*> &switches_view[0, 0]

        cdef double[:, ::1] slots = np.zeros((MAX_RUN, count * sizeof(Slot) // 8))
        cdef double[:, ::1] running = np.zeros((MAX_RUN, count))
        # A topic can be a carrier twice: for the backoff, and for a pair that it has seen.
        cdef double[:, ::1] carrier_running = np.zeros((MAX_RUN, 2 * count))
        cdef int32_t[:, ::1] carrier_topics = np.zeros((MAX_RUN, 2 * count), np.int32)
        self.buffers = [topics, links, switches, slots, running, carrier_running, carrier_topics]
        for place in range(MAX_RUN):
            self.state.run[place].slots = <Slot*> &slots[place, 0]
            self.state.run[place].running = &running[place, 0]
            self.state.run[place].carrier_running = &carrier_running[place, 0]
            self.state.run[place].carrier_topics = &carrier_topics[place, 0]

    def sweep_and_measure(self, uint64_t seed):
        cdef int topic, topics = self.state.mix.topics
        width = max([1] + [self.state.mix.nodes[topic].children for topic in range(topics)])
        sums = np.zeros((topics, width))
        cdef double[:, ::1] view = sums
        self.state.ambiguity = Ambiguity(&view[0, 0], width)
        try:
            return self.sweep(seed), sums
        finally:
            self.state.ambiguity.sums = NULL

    def sweep(self, uint64_t seed):
        cdef State* state = &self.state
        cdef Py_ssize_t document, run, token, first_run, end_run, ahead = 0, last_ahead = self.dishes.tokens - 4
        state.random.state = seed
        state.proposed = state.accepted = 0
        with nogil:
            for document in range(self.document_starts.shape[0] - 1):
                first_run, end_run = self.document_starts[document], self.document_starts[document + 1]
                clear(state.mix)
                for token in range(self.run_starts[first_run], self.run_starts[end_run]):
                    count_draw(state.mix, state.topics[token], draws_topic(state, token))
                refresh_all(state.mix)
                for run in range(first_run, end_run):
                    while ahead < min(self.run_starts[run + 1] + 2, last_ahead):
                        prefetch(state.words, ahead)
                        ahead += 1
                    token = self.run_starts[run]
                    resample_run(state, token, self.run_starts[run + 1] - token, True)
        return state.proposed, state.accepted
