"""Topic mixes and word probabilities for new documents, under a model that stays as it is."""
from libc.stdint cimport uint64_t

import numpy as np

from cython_ext.dishes cimport Dish, Menu, Words, gram_at, menu_at
from cython_ext.mix cimport clear, refresh_all, weight
from cython_ext.proposal cimport MAX_RUN
from cython_ext.restaurant cimport backoff_mass, own_mass
from cython_ext.sweep cimport Sampler, State, add_run, link_chance, propose_run, resample_run


def fit_mixes(Sampler sampler, fitted_runs, const uint64_t[::1] seeds, int chains, int burn_in, int samples):
    cdef Py_ssize_t documents = sampler.document_starts.shape[0] - 1
    if seeds.shape[0] != documents or (fitted_runs > np.diff(sampler.document_starts)).any():
        raise ValueError("expected a seed for each document, and no more runs than it has")
    cdef State* state = &sampler.state
    mixes = np.zeros((documents, state.mix.topics))
    cdef double[:, ::1] sums = mixes
    cdef const Py_ssize_t[::1] fitted = fitted_runs
    cdef Py_ssize_t document, run, first
    cdef int chain, sweep, topic, length
    cdef int unused_tables[MAX_RUN]
    with nogil:
        for document in range(documents):
            state.random.state = seeds[document]
            for chain in range(chains):
                clear(state.mix)
                refresh_all(state.mix)
                for sweep in range(burn_in + samples):
                    for run in range(sampler.document_starts[document], sampler.document_starts[document] + fitted[document]):
                        first = sampler.run_starts[run]
                        length = sampler.run_starts[run + 1] - first
                        if sweep:
                            resample_run(state, first, length, False)
                        else:
                            propose_run(state, first, length)
                            add_run(state, first, length, unused_tables, False, False)
                    if sweep >= burn_in:
                        for topic in range(state.mix.topics):
                            sums[document, topic] += weight(state.mix, topic) / state.mix.total
    return mixes / (chains * samples)


cdef void predict_all(const Words* words, Py_ssize_t token, int longest, double[:, ::1] word, double[::1] inverse) noexcept nogil:
    """Fills word[context length, topic] with the token's probability."""
    cdef const Menu* menu
    cdef const Dish* dish
    cdef int length, topic, index
    for topic in range(word.shape[1]):
        word[0, topic] = words.totals[topic].backoff * words.base[gram_at(words, token, 0)]
        inverse[topic] = words.totals[topic].inverse
    for length in range(longest + 1):
        if length:
            for topic in range(word.shape[1]):
                word[length, topic] = word[length - 1, topic]
            menu = menu_at(words, token - 1, length - 1)
            for index in range(menu.length):
                dish = words.dishes + menu.start + index
                inverse[dish.topic] = 1 / (dish.followers + words.processes[length].concentration)
                word[length, dish.topic] *= backoff_mass(words.processes + length, dish.follower_tables) * inverse[dish.topic]
        menu = menu_at(words, token, length)
        for index in range(menu.length):
            dish = words.dishes + menu.start + index
            word[length, dish.topic] += own_mass(words.processes + length, dish.customers, dish.tables) * inverse[dish.topic]


def score_tokens(Sampler sampler, const double[:, ::1] mixes):
    cdef State* state = &sampler.state
    cdef int topics = state.mix.topics, top = state.words.order - 1
    if mixes.shape[0] != sampler.document_starts.shape[0] - 1 or mixes.shape[1] != topics:
        raise ValueError("expected a mix for each document")
    probabilities = np.zeros(sampler.dishes.tokens)
    cdef double[::1] out = probabilities
    cdef double[:, ::1] word = np.zeros((top + 1, topics))
    cdef double[::1] inverse = np.zeros(topics)
    cdef double[:, ::1] belief = np.zeros((top + 1, topics))  # [context length, topic] of the last word
    cdef Py_ssize_t document, run, token
    cdef int place, topic, length, longest
    cdef double total, fresh, carry, same, link, arriving
    with nogil:
        for document in range(mixes.shape[0]):
            for run in range(sampler.document_starts[document], sampler.document_starts[document + 1]):
                belief[:, :] = 0
                total = 1
                for place in range(sampler.run_starts[run + 1] - sampler.run_starts[run]):
                    token = sampler.run_starts[run] + place
                    longest = min(place, top)
                    predict_all(state.words, token, longest, word, inverse)
                    link = link_chance(state, token) if place and state.switches != NULL else 0
                    for topic in range(topics):
                        same = 0
                        for length in range(longest + 1):
                            belief[length, topic] /= total
                            same += belief[length, topic]
                        if state.switches == NULL:
                            fresh, carry = (1 - same) * mixes[document, topic], mixes[document, topic]
                        else:
                            fresh, carry = (1 - link) * mixes[document, topic], link
                        for length in range(longest, 0, -1):
                            arriving = belief[length - 1, topic] + (belief[top, topic] if length == top else 0)
                            belief[length, topic] = arriving * carry * word[length, topic]
                            out[token] += belief[length, topic]
                        belief[0, topic] = fresh * word[0, topic]
                        out[token] += belief[0, topic]
                    total = out[token]
    return probabilities


def decode_tokens(Sampler sampler, const double[:, ::1] mixes):
    cdef State* state = &sampler.state
    cdef int topics = state.mix.topics, top = state.words.order - 1
    if mixes.shape[0] != sampler.document_starts.shape[0] - 1 or mixes.shape[1] != topics:
        raise ValueError("expected a mix for each document")
    cdef double[:, ::1] word = np.zeros((top + 1, topics))
    cdef double[::1] inverse = np.zeros(topics)
    # Viterbi, over [place, context length, topic].
    cdef double[:, :, ::1] best = np.zeros((MAX_RUN, top + 1, topics))
    cdef Py_ssize_t document, run, first
    cdef int place, topic, length, size, leader
    cdef bint switched = state.switches != NULL
    cdef double link, lead, runner_up, arriving
    with nogil:
        for document in range(mixes.shape[0]):
            for run in range(sampler.document_starts[document], sampler.document_starts[document + 1]):
                first = sampler.run_starts[run]
                size = sampler.run_starts[run + 1] - first
                leader, lead, runner_up = -1, 1, 1
                for place in range(size):
                    best[place, :, :] = 0
                    predict_all(state.words, first + place, min(place, top), word, inverse)
                    link = link_chance(state, first + place) if place and switched else 0
                    for topic in range(topics):
                        arriving = runner_up if topic == leader else lead
                        best[place, 0, topic] = arriving * (1 - link) * mixes[document, topic] * word[0, topic]
                        for length in range(1, min(place, top) + 1):
                            arriving = max(best[place - 1, length - 1, topic], best[place - 1, top, topic] * (length == top))
                            best[place, length, topic] = arriving * (link if switched else mixes[document, topic]) * word[length, topic]
                    lead = best_state(best, place, -1, &length, &leader)
                    # Without a switch, a fresh word has another topic than the one before.
                    runner_up = lead if switched or place == size - 1 else best_state(best, place, leader, &length, &topic)
                best_state(best, size - 1, -1, &length, &topic)
                for place in range(size - 1, -1, -1):
                    state.topics[first + place], state.links[first + place] = topic, length > 0
                    if length == 0 and place:
                        best_state(best, place - 1, -1 if switched else topic, &length, &topic)
                    elif length and not (length == top and best[place - 1, top, topic] > best[place - 1, top - 1, topic]):
                        length -= 1


cdef double best_state(const double[:, :, ::1] best, int place, int barred, int* length, int* topic) noexcept nogil:
    cdef double highest = 0
    cdef int each_length, each_topic
    length[0] = topic[0] = 0
    for each_length in range(best.shape[1]):
        for each_topic in range(best.shape[2]):
            if best[place, each_length, each_topic] > highest and each_topic != barred:
                highest, length[0], topic[0] = best[place, each_length, each_topic], each_length, each_topic
    return highest
