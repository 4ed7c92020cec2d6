# A shard's assignments and counts, and the exact probability of taking a piece of tokens out or putting it in.
from libc.stdint cimport int32_t, int64_t, uint8_t

from cython_ext.dishes cimport (
    Ladder, Words, find_ladder, gram_at, move_customer, predict, tables_to_close, tables_to_open
)
from cython_ext.kind cimport Kind
from cython_ext.mix cimport Mix, refresh_factors, refresh_path, weight
from cython_ext.rng cimport Random
from cython_ext.switches cimport (
    Switches, count_buddy, count_switch, predict_buddy, switch_after, switch_probability
)

cdef enum:
    MAX_RUN = 16


cdef struct State:
    Kind kind
    Words words
    Mix mix
    Switches switches
    Py_ssize_t tokens
    int32_t* topics  # [token]: z
    uint8_t* links  # [token]: whether it continues the phrase of the word before
    int32_t* seats  # [token]: where its unigram dish was last seen, which saves most searches
    int leaf_draws  # that each document has in its leaf, for its vector
    Random random
    int64_t proposed
    int64_t accepted


cdef struct Piece:
    # A token and the rest of its phrase.
    Py_ssize_t first
    int length
    bint follows  # another word of its run
    bint precedes


cdef inline bint is_switched(const State* state) noexcept nogil:
    return state.kind.switched


cdef inline bint draws_topic(const State* state, Py_ssize_t token) noexcept nogil:
    return not (is_switched(state) & state.links[token])


cdef inline bint follows_word(const State* state, Py_ssize_t token) noexcept nogil:
    return state.words.order > 1 and gram_at(&state.words, token, 1) >= 0


cdef inline Piece piece_at(const State* state, Py_ssize_t first) noexcept nogil:
    cdef Py_ssize_t end = first + 1
    while end < state.tokens and state.links[end]:
        end += 1
    return Piece(first, end - first, follows_word(state, first), end < state.tokens and follows_word(state, end))


cdef inline int context_length(const State* state, Py_ssize_t token) noexcept nogil:
    cdef int length = 0
    while length < state.words.order - 1 and state.links[token - length]:
        length += 1
    return length


cdef inline void take_up_draws(Mix* mix, int topic) noexcept nogil:
    if mix.arriving[topic] != mix.nodes[topic].stopped:
        refresh_path(mix, topic, mix.arriving[topic] - mix.nodes[topic].stopped)
        mix.nodes[topic].stale = True


cdef inline void take_up_factors(Mix* mix, int topic) noexcept nogil:
    mix.arriving[topic] = 0
    if mix.nodes[topic].stale:
        mix.nodes[topic].stale = False
        refresh_factors(mix, topic)


cdef inline void open_document(State* state, const int64_t* starts, const int32_t* leaves, Py_ssize_t document) noexcept nogil:
    """The mix holds the document before, and only the topics of the two can differ."""
    cdef Mix* mix = &state.mix
    cdef Py_ssize_t token, before = max(document - 1, 0), end = starts[document + 1]
    mix.arriving[leaves[document]] = state.leaf_draws
    for token in range(starts[document], end):
        mix.arriving[state.topics[token]] += draws_topic(state, token)
    take_up_draws(mix, leaves[before])
    take_up_draws(mix, leaves[document])
    for token in range(starts[before], end):
        take_up_draws(mix, state.topics[token])
    take_up_factors(mix, leaves[before])
    take_up_factors(mix, leaves[document])
    for token in range(starts[before], end):
        take_up_factors(mix, state.topics[token])


cdef inline double move_switch(State* state, Py_ssize_t token, int change) noexcept nogil:
    """Changes the counts of the switch before the token, and returns its probability."""
    cdef int topic = state.topics[token - 1]
    cdef bint link = state.links[token]
    if change < 0:
        count_switch(&state.kind, &state.switches, &state.words, token - 1, topic, link, -1)
    cdef double probability = switch_probability(
        switch_after(&state.kind, &state.switches, &state.words, token - 1, topic), link
    )
    if change > 0:
        count_switch(&state.kind, &state.switches, &state.words, token - 1, topic, link, 1)
    return probability


cdef inline double remove_token(State* state, Py_ssize_t token, int* tables, bint draw_tables) noexcept nogil:
    """Returns the probability of its word and topic, given the rest. Its seating is drawn, or read."""
    cdef Ladder ladder
    cdef int topic = state.topics[token]
    cdef double probability
    if state.kind.shared_bigrams and state.links[token]:
        count_buddy(&state.switches, &state.words, token, -1)
        return predict_buddy(&state.switches, &state.words, token, 0)
    find_ladder(&state.words, &ladder, token, context_length(state, token), topic, state.seats)
    if draw_tables:
        tables[0] = tables_to_close(&state.words, &ladder, &state.random)
    move_customer(&state.words, &ladder, token, topic, tables[0], -1)
    probability = predict(&state.words, &ladder, token, topic)
    refresh_path(&state.mix, topic, -draws_topic(state, token))
    return probability * weight(&state.mix, topic) / state.mix.total if draws_topic(state, token) else probability


cdef inline double add_token(State* state, Py_ssize_t token, int* tables, bint draw_tables) noexcept nogil:
    """Reverses `remove_token`."""
    cdef Ladder ladder
    cdef int topic = state.topics[token]
    cdef double probability
    if state.kind.shared_bigrams and state.links[token]:
        probability = predict_buddy(&state.switches, &state.words, token, 0)
        count_buddy(&state.switches, &state.words, token, 1)
        return probability
    find_ladder(&state.words, &ladder, token, context_length(state, token), topic, state.seats)
    probability = predict(&state.words, &ladder, token, topic)
    if draws_topic(state, token):
        probability *= weight(&state.mix, topic) / state.mix.total
    if draw_tables:
        tables[0] = tables_to_open(&ladder, &state.random)
    move_customer(&state.words, &ladder, token, topic, tables[0], 1)
    state.seats[token] = ladder.dishes[0]
    refresh_path(&state.mix, topic, draws_topic(state, token))
    return probability


cdef inline double remove_piece(State* state, const Piece* piece, int* tables, bint draw_tables) noexcept nogil:
    """Returns the piece's probability given the rest."""
    cdef double probability = 1
    cdef int place
    if state.kind.switch_by_topic and piece.precedes:
        probability = move_switch(state, piece.first + piece.length, -1)
    for place in range(piece.length - 1, -1, -1):
        probability *= remove_token(state, piece.first + place, tables + place, draw_tables)
        if is_switched(state) and (place or piece.follows):
            probability *= move_switch(state, piece.first + place, -1)
    return probability


cdef inline double add_piece(State* state, const Piece* piece, int* tables, bint draw_tables) noexcept nogil:
    cdef double probability = 1
    cdef int place
    for place in range(piece.length):
        if is_switched(state) and (place or piece.follows):
            probability *= move_switch(state, piece.first + place, 1)
        probability *= add_token(state, piece.first + place, tables + place, draw_tables)
    if state.kind.switch_by_topic and piece.precedes:
        probability *= move_switch(state, piece.first + piece.length, 1)
    return probability
