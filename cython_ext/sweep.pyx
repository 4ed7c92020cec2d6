"""Sweeps over one shard."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.dishes cimport Dishes, Entry, Words, prefetch
from cython_ext.kind cimport Kind
from cython_ext.mix cimport TopicMix, clear_draws
from cython_ext.state cimport MAX_RUN, is_switched, open_document
from cython_ext.switches cimport Switch, TopicSwitches

LONGEST_RUN = MAX_RUN

cdef enum:
    AHEAD = 3  # tokens; their menus' places are fetched twice as far ahead
    MENU_LINES = 12


cdef inline void look_ahead(const State* state, Py_ssize_t token) noexcept nogil:
    # Menus lie all over memory, and which ones come next is known.
    cdef const Words* words = &state.words
    cdef const int32_t* grams = words.grams + (token + AHEAD) * words.order
    cdef const int32_t* later = grams + AHEAD * words.order
    cdef const Entry* entries = words.entries + words.menus[grams[0]].start
    cdef int line, length
    for line in range(MENU_LINES):
        prefetch(entries + 16 * line)
    prefetch(words.dishes + state.seats[token + AHEAD])
    prefetch(words.base + grams[0])
    prefetch(words.menus + later[0])
    if words.order == 1:
        return
    if is_switched(state):
        prefetch(state.switches.by_word + grams[0])
    prefetch(words.menus + max(later[1], 0))
    if words.order > 2:
        prefetch(words.menus + max(later[2], 0))
    for length in range(1, words.order):
        if grams[length] < 0:
            return
        prefetch(words.entries + words.menus[grams[length]].start)
        prefetch(words.dishes + words.menus[grams[length]].start)


@cython.final
cdef class Sampler:
    def __init__(
        self, kind, Dishes dishes, TopicMix mix, document_starts, topics, links,
        switches=None, TopicSwitches by_topic=None, buddies=None, double buddy_prior=0,
        leaves=None, int leaf_draws=0,
    ):
        cdef State* state = &self.state
        if not (dishes.topics == mix.mix.topics and dishes.tokens == len(topics) == len(links)):
            raise ValueError("the arrays' shapes do not agree")
        if (np.diff(document_starts, prepend=0, append=dishes.tokens) < 0).any():
            raise ValueError("documents must be consecutive tokens")
        firsts = dishes.grams[:, 1] < 0 if dishes.words.order > 1 else np.ones(dishes.tokens, bool)
        if np.diff(np.flatnonzero(firsts), append=dishes.tokens).max() > MAX_RUN:
            raise ValueError("a run is too long")
        if not 0 <= topics.min() <= topics.max() < dishes.topics or (links & firsts).any():
            raise ValueError("a topic is out of range, or a run starts with a link")
        if leaves is None:
            leaves, leaf_draws = np.zeros(len(document_starts) - 1, np.int32), 0
        if len(leaves) != len(document_starts) - 1 or not 0 <= leaves.min() <= leaves.max() < dishes.topics:
            raise ValueError("expected a topic for each document")
        self.leaves, state.leaf_draws = leaves, leaf_draws
        self.dishes, self.mix, self.document_starts = dishes, mix, document_starts
        cdef int32_t[::1] seats = np.zeros(dishes.tokens, np.int32)
        self.buffers = [topics, links, seats, switches, by_topic, buddies]
        state.kind = Kind(switched=kind.switched, switch_by_topic=kind.switch_by_topic, shared_bigrams=kind.shared_bigrams)
        state.words, state.mix, state.tokens = dishes.words, mix.mix, dishes.tokens
        state.mix.totals = dishes.words.totals

        cdef int32_t[::1] topics_view = topics
        cdef uint8_t[::1] links_view = links
        cdef double[:, ::1] switches_view = switches
        cdef double[::1] buddies_view = buddies
        state.topics, state.links, state.seats = &topics_view[0], &links_view[0], &seats[0]
        if state.kind.switched:
            if switches is None or switches.shape != (dishes.unigrams, 2) or dishes.words.order < 2:
                raise ValueError("expected bigrams, and a switch for each word")
            state.switches.by_word = <Switch*> &switches_view[0, 0]
        if state.kind.switch_by_topic:
            if by_topic is None or by_topic.word_count != dishes.unigrams:
                raise ValueError("expected each topic's switches")
            state.switches.by_topic = by_topic.table
        if state.kind.shared_bigrams:
            if buddies is None or len(buddies) != dishes.menu_count:
                raise ValueError("expected a count of buddies for each n-gram")
            state.switches.buddies, state.switches.buddy_prior = &buddies_view[0], buddy_prior

    def sweep(self, uint64_t seed):
        cdef State* state = &self.state
        cdef const int64_t* starts = &self.document_starts[0]
        cdef Py_ssize_t document, token
        state.random.state = seed
        state.proposed = state.accepted = 0
        with nogil:
            clear_draws(&state.mix)
            for document in range(self.document_starts.shape[0] - 1):
                open_document(state, starts, &self.leaves[0], document)
                for token in range(starts[document], starts[document + 1]):
                    if token + 2 * AHEAD < state.tokens:
                        look_ahead(state, token)
                    resample(state, token)
        return state.proposed, state.accepted
