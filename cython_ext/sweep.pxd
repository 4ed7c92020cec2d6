# The Metropolis-Hastings move (docs/models.md, "Sampling").
cimport cython
from libc.stdint cimport int32_t, int64_t

from cython_ext.dishes cimport Dishes
from cython_ext.mix cimport TopicMix, refresh_factors
from cython_ext.proposal cimport Choice, Proposal, chance_of, draw_other, is_barred, reveal, weigh
from cython_ext.rng cimport uniform
from cython_ext.state cimport MAX_RUN, Piece, State, add_piece, piece_at, remove_piece


@cython.final
cdef class Sampler:
    cdef State state
    cdef Dishes dishes
    cdef TopicMix mix
    cdef const int64_t[::1] document_starts
    cdef const int32_t[::1] leaves
    cdef list buffers


cdef inline void assign(State* state, const Piece* piece, Choice choice) noexcept nogil:
    cdef int place
    state.links[piece.first], state.seats[piece.first] = choice.link, choice.seat
    for place in range(piece.length):
        state.topics[piece.first + place] = choice.topic


cdef inline void refresh_both(State* state, int first, int second) noexcept nogil:
    refresh_factors(&state.mix, first)
    refresh_factors(&state.mix, second)


cdef inline void try_move(State* state, const Piece* piece, Choice old, Choice new, double forward) noexcept nogil:
    cdef int old_tables[MAX_RUN]
    cdef int new_tables[MAX_RUN]
    cdef Proposal back
    cdef double before = remove_piece(state, piece, old_tables, True)
    assign(state, piece, new)
    cdef double after = add_piece(state, piece, new_tables, True)
    refresh_both(state, old.topic, new.topic)
    weigh(state, piece, &back)
    cdef double backward = chance_of(state, &back, old)
    reveal(state, &back)
    state.proposed += 1
    if uniform(&state.random) * before * forward < after * backward:
        state.accepted += 1
        return
    remove_piece(state, piece, new_tables, False)
    assign(state, piece, old)
    add_piece(state, piece, old_tables, False)
    refresh_both(state, old.topic, new.topic)


cdef inline void resample(State* state, Py_ssize_t token) noexcept nogil:
    cdef Piece piece = piece_at(state, token)
    cdef Proposal proposal
    weigh(state, &piece, &proposal)
    cdef Choice new, old = proposal.present
    cdef double forward = 0
    cdef double target = uniform(&state.random) * proposal.total - (proposal.link if old.link else proposal.own)
    if target >= 0:
        new = draw_other(state, &piece, &proposal, target)
        if (new.topic != old.topic or new.link != old.link) and not is_barred(state, &proposal, new):
            forward = chance_of(state, &proposal, new)
    reveal(state, &proposal)
    if forward > 0:
        try_move(state, &piece, old, new, forward)
