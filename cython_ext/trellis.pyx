"""Sums and maxima over a run's states, (context length, topic), given the document's mix."""
cimport cython

import numpy as np

from cython_ext.dishes cimport Dish, Menu, Words, gram_at, mass_of, menu_at, topic_of
from cython_ext.restaurant cimport backoff_mass
from cython_ext.state cimport MAX_RUN, State, follows_word, is_switched
from cython_ext.sweep cimport Sampler
from cython_ext.switches cimport Switch, predict_buddy, switch_probability


@cython.final
cdef class _Step:
    """What it takes to reach each state of one token from the token before."""

    cdef const State* state
    cdef int topics, top
    cdef double[:, ::1] word  # [context length, topic]: the word's probability
    cdef double[::1] carry  # [topic]: the chance that a phrase goes on
    cdef double[::1] end  # [topic]: that its switch ends it
    cdef double[::1] inverse

    def __cinit__(self, Sampler sampler, const double[:, ::1] mixes):
        self.state, self.topics, self.top = &sampler.state, sampler.state.mix.topics, sampler.state.words.order - 1
        if mixes.shape[0] != sampler.document_starts.shape[0] - 1 or mixes.shape[1] != self.topics:
            raise ValueError("expected a mix for each document")
        self.word = np.zeros((self.top + 1, self.topics))
        self.carry, self.end, self.inverse = np.zeros((3, self.topics))

    cdef void fill(self, Py_ssize_t token, int place, const double* mix) noexcept nogil:
        cdef const Words* words = &self.state.words
        cdef int length, topic
        for topic in range(self.topics):
            self.word[0, topic] = words.totals[topic].backoff * words.base[gram_at(words, token, 0)]
            self.inverse[topic] = words.totals[topic].inverse
        self.add_own_masses(token, 0)
        for length in range(1, min(place, self.top) + 1):
            if self.state.kind.shared_bigrams:
                self.word[length, :] = predict_buddy(&self.state.switches, words, token, 0)
            else:
                self.back_off(token, length)
                self.add_own_masses(token, length)
        if place and is_switched(self.state):
            self.fill_switches(token - 1)
        elif place:
            for topic in range(self.topics):
                self.carry[topic], self.end[topic] = mix[topic], 1

    cdef void back_off(self, Py_ssize_t token, int length) noexcept nogil:
        cdef const Words* words = &self.state.words
        cdef const Menu* menu = menu_at(words, token - 1, length - 1)
        cdef int dish, topic
        for topic in range(self.topics):
            self.word[length, topic] = self.word[length - 1, topic]
        for dish in range(menu.start, menu.start + menu.length):
            topic = topic_of(words.entries[dish])
            self.inverse[topic] = 1 / (words.dishes[dish].followers + words.processes[length].concentration)
            self.word[length, topic] *= backoff_mass(words.processes + length, words.dishes[dish].follower_tables) * self.inverse[topic]

    cdef void add_own_masses(self, Py_ssize_t token, int length) noexcept nogil:
        cdef const Words* words = &self.state.words
        cdef const Menu* menu = menu_at(words, token, length)
        cdef int dish, topic
        for dish in range(menu.start, menu.start + menu.length):
            topic = topic_of(words.entries[dish])
            self.word[length, topic] += mass_of(words, dish, length) * self.inverse[topic]

    cdef void fill_switches(self, Py_ssize_t token) noexcept nogil:
        cdef const Words* words = &self.state.words
        cdef Switch shared = self.state.switches.by_word[gram_at(words, token, 0)]
        cdef const Menu* menu
        cdef const Dish* uses
        cdef int dish, topic
        self.carry[:] = switch_probability(shared, True)
        if self.state.kind.switch_by_topic:
            menu = self.state.switches.by_topic + gram_at(words, token, 0)
            for dish in range(menu.start, menu.start + menu.length):
                uses = words.dishes + dish
                self.carry[topic_of(words.entries[dish])] = (shared.went_on + uses.tables) / (shared.ended + shared.went_on + uses.customers)
        for topic in range(self.topics):
            self.end[topic] = 1 - self.carry[topic]


def score_tokens(Sampler sampler, const double[:, ::1] mixes):
    cdef _Step step = _Step(sampler, mixes)
    cdef int place = 0, topic, length, top = step.top
    probabilities = np.zeros(sampler.state.tokens)
    cdef double[::1] out = probabilities
    cdef double[:, ::1] belief = np.zeros((top + 1, step.topics))  # of the last word's state
    cdef double[::1] same = np.zeros(step.topics)  # of its topic
    cdef Py_ssize_t document, token
    cdef double ended, arriving, total, scale
    cdef bint switched = is_switched(step.state)
    with nogil:
        for document in range(mixes.shape[0]):
            for token in range(sampler.document_starts[document], sampler.document_starts[document + 1]):
                place = place + 1 if follows_word(step.state, token) else 0
                step.fill(token, place, &mixes[document, 0])
                ended = total = 0
                if place:
                    scale = 1 / out[token - 1]
                    for topic in range(step.topics):
                        same[topic] = 0
                        for length in range(min(place - 1, top) + 1):
                            belief[length, topic] *= scale
                            same[topic] += belief[length, topic]
                        ended += same[topic] * step.end[topic]
                for topic in range(step.topics):
                    for length in range(min(place, top), 0, -1):
                        arriving = belief[length - 1, topic] + (belief[top, topic] if length == top < place else 0)
                        belief[length, topic] = arriving * step.carry[topic] * step.word[length, topic]
                        total += belief[length, topic]
                    # Without a switch, a fresh word has another topic than the one before.
                    arriving = 1 if not place else ended if switched else 1 - same[topic]
                    belief[0, topic] = arriving * mixes[document, topic] * step.word[0, topic]
                    total += belief[0, topic]
                out[token] = total
    return probabilities


cdef struct Best:
    double weight
    int length
    int topic


def decode_tokens(Sampler sampler, const double[:, ::1] mixes):
    cdef _Step step = _Step(sampler, mixes)
    cdef State* state = &sampler.state
    cdef double[:, :, ::1] best = np.zeros((MAX_RUN, step.top + 1, step.topics))  # [place, state]
    # [place]: the best state to end a phrase in before it, and the best with another topic than that one.
    cdef Best leaders[MAX_RUN]
    cdef Best others[MAX_RUN]
    cdef Best chosen
    cdef Py_ssize_t document, token
    cdef int place = 0, back, topic, length, top = step.top
    cdef double arriving
    leaders[0] = others[0] = Best(1, 0, 0)
    with nogil:
        for document in range(mixes.shape[0]):
            for token in range(sampler.document_starts[document], sampler.document_starts[document + 1]):
                place = place + 1 if follows_word(state, token) else 0
                step.fill(token, place, &mixes[document, 0])
                if place:
                    leaders[place] = others[place] = best_state(best, place - 1, &step.end[0], -1)
                    if not is_switched(state):
                        others[place] = best_state(best, place - 1, &step.end[0], leaders[place].topic)
                for topic in range(step.topics):
                    arriving = others[place].weight if topic == leaders[place].topic else leaders[place].weight
                    best[place, 0, topic] = arriving * mixes[document, topic] * step.word[0, topic]
                    for length in range(1, min(place, top) + 1):
                        arriving = max(best[place - 1, length - 1, topic], best[place - 1, top, topic] * (length == top))
                        best[place, length, topic] = arriving * step.carry[topic] * step.word[length, topic]
                if token + 1 < state.tokens and follows_word(state, token + 1):
                    continue
                chosen = best_state(best, place, NULL, -1)
                for back in range(place, -1, -1):
                    state.topics[token - place + back], state.links[token - place + back] = chosen.topic, chosen.length > 0
                    if chosen.length == 0:
                        chosen = others[back] if chosen.topic == leaders[back].topic else leaders[back]
                    elif chosen.length < top or best[back - 1, top, chosen.topic] <= best[back - 1, top - 1, chosen.topic]:
                        chosen.length -= 1


cdef Best best_state(const double[:, :, ::1] best, int place, const double* factors, int barred) noexcept nogil:
    cdef Best found = Best(0, 0, 0)
    cdef int length, topic
    cdef double weight
    for length in range(min(place + 1, best.shape[1])):
        for topic in range(best.shape[2]):
            weight = best[place, length, topic] * (factors[topic] if factors != NULL else 1)
            if weight > found.weight and topic != barred:
                found = Best(weight, length, topic)
    return found
