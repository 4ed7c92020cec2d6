# Resamples one run at a time (docs/models.md, "Sampling"). Training and inference share it.
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from cython_ext.ambiguity cimport Ambiguity, note_ambiguity
from cython_ext.dishes cimport (
    Chain, Dishes, Words, find_chain, gram_at, move_customer, predict, tables_to_close, tables_to_open
)
from cython_ext.mix cimport Mix, TopicMix, count_draw, refresh_path, weight
from cython_ext.proposal cimport (
    MAX_RUN, Word, draw_fresh, draw_run, filter_word, forget, proposal_weight, weigh_dishes
)
from cython_ext.rng cimport Random, uniform


cdef struct Switch:
    # After one word: how often a phrase ended or went on, priors included.
    double ended
    double went_on


cdef struct State:
    Words* words
    Mix* mix
    Switch* switches  # [unigram]; NULL when sharing a topic is what makes a phrase
    int32_t* topics  # [token]: z
    uint8_t* links  # [token]: whether it continues the phrase of the word before
    Word run[MAX_RUN]
    Ambiguity ambiguity  # measured while its sums are not NULL
    Random random
    int64_t proposed
    int64_t accepted


@cython.final
cdef class Sampler:
    cdef State state
    cdef Dishes dishes
    cdef TopicMix mix
    cdef const int64_t[::1] document_starts
    cdef const int64_t[::1] run_starts
    cdef list buffers


cdef inline bint draws_topic(const State* state, Py_ssize_t token) noexcept nogil:
    return state.switches == NULL or not state.links[token]


cdef inline int context_length(const State* state, Py_ssize_t token) noexcept nogil:
    cdef int length = 0
    while length < state.words.order - 1 and state.links[token - length]:
        length += 1
    return length


cdef inline double link_chance(const State* state, Py_ssize_t token) noexcept nogil:
    """For a token that is not the first of its run."""
    cdef const Switch* switch = state.switches + gram_at(state.words, token - 1, 0)
    return switch.went_on / (switch.ended + switch.went_on)


cdef inline double choice_probability(const State* state, Py_ssize_t token, int place) noexcept nogil:
    """Of the token's link and topic."""
    cdef double topic = weight(state.mix, state.topics[token]) / state.mix.total
    if state.switches == NULL or place == 0:
        return topic
    return link_chance(state, token) if state.links[token] else (1 - link_chance(state, token)) * topic


cdef inline void count_choice(State* state, Py_ssize_t token, int place, int change, bint learning) noexcept nogil:
    cdef Switch* switch
    if learning and place and state.switches != NULL:
        switch = state.switches + gram_at(state.words, token - 1, 0)
        switch.went_on += change * state.links[token]
        switch.ended += change * (1 - state.links[token])
    if draws_topic(state, token):
        count_draw(state.mix, state.topics[token], change)
    refresh_path(state.mix, state.topics[token])


cdef inline double remove_run(
    State* state, Py_ssize_t first, int length, int* tables, bint learning, bint draw_tables
) noexcept nogil:
    """Returns the run's probability given the rest. The seating is drawn into `tables`, or read from it."""
    cdef Chain chain
    cdef double probability = 1
    cdef Py_ssize_t token
    cdef int place, topic
    for place in range(length - 1, -1, -1):
        token = first + place
        topic = state.topics[token]
        find_chain(state.words, &chain, token, context_length(state, token), topic)
        if learning:
            if draw_tables:
                tables[place] = tables_to_close(state.words, &chain, &state.random)
            move_customer(state.words, &chain, token, topic, tables[place], -1)
        count_choice(state, token, place, -1, learning)
        if length > 1:
            probability *= choice_probability(state, token, place) * predict(state.words, &chain, token, topic)
    return probability


cdef inline double add_run(
    State* state, Py_ssize_t first, int length, int* tables, bint learning, bint draw_tables
) noexcept nogil:
    """The reverse of `remove_run`."""
    cdef Chain chain
    cdef double probability = 1
    cdef Py_ssize_t token
    cdef int place, topic
    for place in range(length):
        token = first + place
        topic = state.topics[token]
        find_chain(state.words, &chain, token, context_length(state, token), topic)
        probability *= predict(state.words, &chain, token, topic)
        if length > 1:
            probability *= choice_probability(state, token, place)
        if learning:
            if draw_tables:
                tables[place] = tables_to_open(&chain, &state.random)
            move_customer(state.words, &chain, token, topic, tables[place], 1)
        count_choice(state, token, place, 1, learning)
    return probability


cdef inline void draw_word(State* state, Py_ssize_t token) noexcept nogil:
    """A word alone in its run, from its exact conditional."""
    weigh_dishes(state.words, state.mix, state.run, token, False)
    state.topics[token] = draw_fresh(state.mix, state.run, &state.random)


cdef inline double propose_run(State* state, Py_ssize_t first, int length) noexcept nogil:
    """Replaces the run's topics and links. Returns the old ones' proposal weight over the new ones'."""
    cdef bint switched = state.switches != NULL
    cdef int32_t* topics = state.topics + first
    cdef uint8_t* links = state.links + first
    cdef int place
    for place in range(length):
        filter_word(
            state.words, state.mix, state.run, place, first + place,
            link_chance(state, first + place) if switched and place else 0, switched,
        )
        if state.ambiguity.sums != NULL and draws_topic(state, first + place):
            note_ambiguity(&state.ambiguity, state.mix, state.run + place, topics[place])
    cdef double ratio = proposal_weight(state.mix, state.run, length, topics, links, switched)
    draw_run(state.mix, state.run, length, topics, links, &state.random)
    if not switched:
        for place in range(1, length):
            links[place] = topics[place] == topics[place - 1]
    ratio /= proposal_weight(state.mix, state.run, length, topics, links, switched)
    forget(state.run, length)
    return ratio


cdef inline void resample_run(State* state, Py_ssize_t first, int length, bint learning) noexcept nogil:
    """With `learning` off, the word model and the switches stay as they are."""
    cdef int old_tables[MAX_RUN]
    cdef int tables[MAX_RUN]
    cdef int32_t old_topics[MAX_RUN]
    cdef uint8_t old_links[MAX_RUN]
    cdef int place
    if length == 1:
        remove_run(state, first, 1, tables, learning, True)
        if state.ambiguity.sums == NULL:
            draw_word(state, first)
        else:
            propose_run(state, first, 1)
        add_run(state, first, 1, tables, learning, True)
        return
    for place in range(length):
        old_topics[place] = state.topics[first + place]
        old_links[place] = state.links[first + place]
    cdef double old = remove_run(state, first, length, old_tables, learning, True)
    cdef double proposal_ratio = propose_run(state, first, length)
    cdef double new = add_run(state, first, length, tables, learning, True)
    state.proposed += 1
    if uniform(&state.random) * old < new * proposal_ratio:
        state.accepted += 1
        return
    remove_run(state, first, length, tables, learning, False)
    memcpy(state.topics + first, old_topics, length * sizeof(int32_t))
    memcpy(state.links + first, old_links, length)
    add_run(state, first, length, old_tables, learning, False)
