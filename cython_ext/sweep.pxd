# The Metropolis-Hastings move (docs/models.md, "Sampling").
cimport cython
from libc.stdint cimport int64_t

from cython_ext.dishes cimport Dishes
from cython_ext.mix cimport TopicMix, refresh_factors
from cython_ext.proposal cimport Choice, Proposal, chance_of, draw_other, is_barred, reveal, weigh
from cython_ext.rng cimport uniform
from cython_ext.state cimport MAX_RUN, Block, State, add_block, block_at, remove_block


@cython.final
cdef class Sampler:
    cdef State state
    cdef Dishes dishes
    cdef TopicMix mix
    cdef const int64_t[::1] document_starts
    cdef list buffers


cdef inline void assign(State* state, const Block* block, Choice choice) noexcept nogil:
    cdef int place
    state.links[block.first], state.seats[block.first] = choice.link, choice.seat
    for place in range(block.length):
        state.topics[block.first + place] = choice.topic


cdef inline void refresh_both(State* state, int first, int second) noexcept nogil:
    refresh_factors(&state.mix, first)
    if state.mix.nodes[first].branch != state.mix.nodes[second].branch:
        refresh_factors(&state.mix, second)


cdef inline void try_move(State* state, const Block* block, Choice old, Choice new, double forward) noexcept nogil:
    cdef int old_tables[MAX_RUN]
    cdef int new_tables[MAX_RUN]
    cdef Proposal back
    cdef double before = remove_block(state, block, old_tables, True)
    assign(state, block, new)
    cdef double after = add_block(state, block, new_tables, True)
    refresh_both(state, old.topic, new.topic)
    weigh(state, block, &back)
    cdef double backward = chance_of(state, &back, old)
    reveal(state, &back)
    state.proposed += 1
    if uniform(&state.random) * before * forward < after * backward:
        state.accepted += 1
        return
    remove_block(state, block, new_tables, False)
    assign(state, block, old)
    add_block(state, block, old_tables, False)
    refresh_both(state, old.topic, new.topic)


cdef inline void resample(State* state, Py_ssize_t token) noexcept nogil:
    cdef Block block = block_at(state, token)
    cdef Proposal proposal
    weigh(state, &block, &proposal)
    cdef Choice new, old = proposal.present
    cdef double forward = 0
    cdef double target = uniform(&state.random) * proposal.total - (proposal.link if old.link else proposal.own)
    if target >= 0:
        new = draw_other(state, &block, &proposal, target)
        if (new.topic != old.topic or new.link != old.link) and not is_barred(state, &proposal, new):
            forward = chance_of(state, &proposal, new)
    reveal(state, &proposal)
    if forward > 0:
        try_move(state, &block, old, new, forward)
