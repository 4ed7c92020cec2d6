"""Topic mixes of new documents, under a model that stays as it is."""
from libc.stdint cimport int64_t, uint64_t

import numpy as np

from cython_ext.dishes cimport ABSENT
from cython_ext.mix cimport refresh_factors, weight
from cython_ext.proposal cimport Choice, Proposal, draw_other, is_barred, reveal, weigh
from cython_ext.rng cimport uniform
from cython_ext.state cimport Block, State, add_block, follows_word, open_document
from cython_ext.sweep cimport Sampler, assign, resample


def fit_mixes(Sampler sampler, token_ends, const uint64_t[::1] seeds, int chains, int burn_in, int samples):
    cdef Py_ssize_t documents = sampler.document_starts.shape[0] - 1
    if seeds.shape[0] != documents or (token_ends > np.asarray(sampler.document_starts)[1:]).any():
        raise ValueError("expected a seed and an end within each document")
    cdef State* state = &sampler.state
    mixes = np.zeros((documents, state.mix.topics))
    cdef double[:, ::1] sums = mixes
    cdef const int64_t[::1] ends = token_ends
    cdef Py_ssize_t document, token, first
    cdef int chain, sweep, topic
    cdef double share
    state.learning = False
    with nogil:
        for document in range(documents):
            state.random.state = seeds[document]
            first = sampler.document_starts[document]
            for chain in range(chains):
                open_document(state, first, first)
                for sweep in range(burn_in + samples):
                    for token in range(first, ends[document]):
                        if sweep:
                            resample(state, token)
                        else:
                            place_token(state, token)
                    if sweep >= burn_in:
                        share = 1 / state.mix.total
                        for topic in range(state.mix.topics):
                            sums[document, topic] += weight(&state.mix, topic) * share
    return mixes / (chains * samples)


cdef inline void place_token(State* state, Py_ssize_t token) noexcept nogil:
    """A first topic, given the tokens before."""
    cdef Block block = Block(token, 1, follows_word(state, token), False)
    cdef Proposal proposal
    cdef Choice unplaced = Choice(state.mix.topics, False, ABSENT)
    cdef int unused_tables = 0
    cdef Choice choice = unplaced
    assign(state, &block, unplaced)
    weigh(state, &block, &proposal)
    while choice.topic == unplaced.topic:
        choice = draw_other(state, &block, &proposal, uniform(&state.random) * proposal.total)
    choice.link |= is_barred(state, &proposal, choice)
    reveal(state, &proposal)
    assign(state, &block, choice)
    add_block(state, &block, &unused_tables, False)
    refresh_factors(&state.mix, choice.topic)
