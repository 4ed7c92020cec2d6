"""Sweeps for the models whose linked words draw topics of their own (docs/models.md, "Untied models")."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.dishes cimport (
    ABSENT, Ladder, Dishes, Menu, Words, add_dish, drop_dish, find_ladder, find_dish, gram_at, mass_of,
    menu_at, move_customer, predict, tables_to_close, tables_to_open, topic_of,
)
from cython_ext.kind cimport Kind
from cython_ext.lanes cimport Lanes, lanes_for, spread, sum_lanes
from cython_ext.rng cimport Random, uniform
from cython_ext.switches cimport Switch, Switches, TopicSwitches, count_switch, switch_after, switch_probability, with_uses


@cython.final
cdef class UntiedSampler:
    cdef Dishes dishes
    cdef TopicSwitches by_topic
    cdef Words* words
    cdef Kind kind
    cdef Switches switches
    cdef bint bigrams_apart
    cdef Random random
    cdef const int64_t[::1] starts
    cdef int32_t[::1] topics, seats
    cdef uint8_t[::1] links
    cdef double[:, ::1] switch_priors
    cdef const double* prior  # [topic]: of the segment's mix
    cdef int32_t[::1] draws  # [topic]: in the segment
    # These are padded with zeros to whole lanes.
    cdef float[::1] mix  # [topic]: the prior and the draws
    cdef float[::1] backoffs  # [topic]: a copy that can be read in lanes
    cdef float[:, ::1] weights  # [link, topic]
    cdef int lanes

    def __init__(self, kind, Dishes dishes, segment_starts, topics, links, switches, TopicSwitches by_topic, double bigram_prior):
        if not (dishes.words.order == 2 and dishes.tokens == len(topics) == len(links)):
            raise ValueError("expected bigrams, and a topic and a link for each token")
        if (np.diff(segment_starts, prepend=0, append=dishes.tokens) < 0).any():
            raise ValueError("segments must be consecutive tokens")
        if not 0 <= topics.min() <= topics.max() < dishes.topics or (links & (dishes.grams[:, 1] < 0)).any():
            raise ValueError("a topic is out of range, or a run starts with a link")
        self.dishes, self.words, self.starts, self.topics, self.links = dishes, &dishes.words, segment_starts, topics, links
        self.kind, self.bigrams_apart = Kind(kind.switched, kind.switch_by_topic, False), kind.bigrams_apart
        self.seats = np.zeros(dishes.tokens, np.int32)  # no guesses
        self.draws, self.lanes = np.zeros(dishes.topics, np.int32), lanes_for(dishes.topics)
        self.mix, self.backoffs = np.zeros((2, 4 * self.lanes), np.float32)
        self.weights = np.zeros((2, 4 * self.lanes), np.float32)
        self.switches.buddy_prior = bigram_prior
        if kind.switched:
            if by_topic is None or by_topic.word_count != dishes.unigrams or switches.shape != (dishes.unigrams, 2):
                raise ValueError("expected a switch for each word and topic")
            self.switch_priors, self.by_topic = switches, by_topic
            self.switches.by_word = <Switch*> &self.switch_priors[0, 0]
            self.switches.by_topic = by_topic.table

    def sweep(self, uint64_t seed, const double[:, ::1] priors, const int32_t[::1] chosen):
        cdef Py_ssize_t segment, token, topic, changes = 0
        if priors.shape[1] != self.draws.shape[0] or chosen.shape[0] != self.starts.shape[0] - 1:
            raise ValueError("expected a prior for each topic, and a row of them for each segment")
        for segment in range(chosen.shape[0]):
            if not 0 <= chosen[segment] < priors.shape[0]:
                raise ValueError("a row is out of range")
        self.random.state = seed
        with nogil:
            for topic in range(self.draws.shape[0]):
                self.backoffs[topic] = self.words.totals[topic].backoff
            for segment in range(chosen.shape[0]):
                self.prior = &priors[chosen[segment], 0]
                for topic in range(self.draws.shape[0]):
                    self.mix[topic], self.draws[topic] = self.prior[topic], 0
                for token in range(self.starts[segment], self.starts[segment + 1]):
                    self.count_draw(self.topics[token], 1)
                for token in range(self.starts[segment], self.starts[segment + 1]):
                    changes += self.resample(token)
        return changes, changes

    cdef inline void count_draw(self, int topic, int change) noexcept nogil:
        self.draws[topic] += change
        self.mix[topic] = self.prior[topic] + self.draws[topic]

    cdef bint resample(self, Py_ssize_t token) noexcept nogil:
        """Makes a Gibbs step."""
        cdef int topic = self.topics[token], link = self.links[token]
        cdef bint follows = gram_at(self.words, token, 1) >= 0
        cdef bint precedes = token + 1 < self.topics.shape[0] and gram_at(self.words, token + 1, 1) >= 0
        cdef Switch before = Switch(not follows, follows)  # without switches, every word that can be linked is
        self.count(token, follows, precedes, -1)
        self.weigh_word(token, follows)
        if self.kind.switched and follows:
            before = switch_after(&self.kind, &self.switches, self.words, token - 1, self.topics[token - 1])
        if self.kind.switched and precedes:
            self.weigh_next_switch(token, follows, before)
        cdef double alone = self.total(0) if before.ended else 0, linked = self.total(1) if follows else 0
        self.links[token] = uniform(&self.random) * (before.ended * alone + before.went_on * linked) < before.went_on * linked
        self.topics[token] = self.draw(self.links[token], linked if self.links[token] else alone, topic)
        self.count(token, follows, precedes, 1)
        return self.topics[token] != topic or self.links[token] != link

    cdef void weigh_word(self, Py_ssize_t token, bint follows) noexcept nogil:
        """Fills `weights` with the word's probabilities."""
        cdef const Words* words = self.words
        cdef float* alone = &self.weights[0, 0]
        cdef float* linked = &self.weights[1, 0]
        cdef const Lanes* backoffs = <Lanes*> &self.backoffs[0]
        cdef double concentration = words.processes[1].concentration
        cdef Lanes base = spread(words.base[gram_at(words, token, 0)]), unseen = spread(self.switches.buddy_prior / concentration)
        cdef const Menu* menu = menu_at(words, token, 0)
        cdef int topic, dish, lane, lanes = self.lanes
        cdef bint apart = self.bigrams_apart
        for lane in range(lanes):
            (<Lanes*> alone)[lane] = backoffs[lane] * base
        for dish in range(menu.start, menu.start + menu.length):
            topic = topic_of(words.entries[dish])
            alone[topic] += mass_of(words, dish, 0) * words.totals[topic].inverse
        if not follows:
            return
        for lane in range(lanes):
            (<Lanes*> linked)[lane] = unseen if apart else (<Lanes*> alone)[lane]
        menu = menu_at(words, token, 1)
        for dish in range(menu.start, menu.start + menu.length):
            linked[topic_of(words.entries[dish])] += words.dishes[dish].customers / concentration
        menu = menu_at(words, token - 1, 0)
        for dish in range(menu.start, menu.start + menu.length):
            linked[topic_of(words.entries[dish])] *= concentration / (words.dishes[dish].followers + concentration)

    cdef void weigh_next_switch(self, Py_ssize_t token, bint follows, Switch before) noexcept nogil:
        """Multiplies `weights` by the chance of the switch after the token, up to a common factor."""
        cdef const Words* words = self.words
        cdef const Menu* menu = self.switches.by_topic.menus + gram_at(words, token, 0)
        cdef int topic, slot, link
        cdef Switch after
        cdef float factor
        cdef bint goes_on = self.links[token + 1]
        cdef double unused = switch_probability(self.switches.by_word[gram_at(words, token, 0)], goes_on)
        for slot in range(menu.start, menu.start + menu.length):
            topic = self.switches.by_topic.topics[slot]
            after = with_uses(self.switches.by_word[gram_at(words, token, 0)], self.switches.by_topic.uses[slot])
            factor = switch_probability(after, goes_on) / unused
            for link in range(1 + follows):
                self.weights[link, topic] *= factor
        if follows and gram_at(words, token - 1, 0) == gram_at(words, token, 0):
            # In the topic of the word before, the two switches are one.
            for link in range(2):
                after = Switch(before.ended + 1 - link, before.went_on + link)
                self.weights[link, self.topics[token - 1]] *= (
                    switch_probability(after, goes_on) / switch_probability(before, goes_on)
                )

    cdef inline float total(self, int link) noexcept nogil:
        cdef const Lanes* weights = <Lanes*> &self.weights[link, 0]
        cdef const Lanes* mix = <Lanes*> &self.mix[0]
        cdef Lanes sums = spread(0)
        cdef int lane
        for lane in range(self.lanes):
            sums += weights[lane] * mix[lane]
        return sum_lanes(sums)

    cdef inline int draw(self, int link, double total, int old) noexcept nogil:
        """Draws a topic by its weight and the mix. The old one is the likeliest, so it is tried first."""
        cdef const float* weights = &self.weights[link, 0]
        cdef double target = uniform(&self.random) * total - weights[old] * self.mix[old]
        cdef int topic
        if target >= 0:
            self.weights[link, old] = 0
            for topic in range(self.draws.shape[0]):
                target -= weights[topic] * self.mix[topic]
                if target < 0:
                    return topic
        return old  # also what rounding leaves over

    cdef void count(self, Py_ssize_t token, bint follows, bint precedes, int change) noexcept nogil:
        """Adds (+1) or removes (-1) the token's draw, its word and both of its switches."""
        cdef Words* words = self.words
        cdef int topic = self.topics[token], link = self.links[token]
        cdef int32_t context
        if self.kind.switched and follows:
            count_switch(&self.kind, &self.switches, words, token - 1, self.topics[token - 1], link, change)
        if self.kind.switched and precedes:
            count_switch(&self.kind, &self.switches, words, token, topic, self.links[token + 1], change)
        # The word before may have another topic, and then its dish here is only a context.
        if link and find_dish(words, menu_at(words, token - 1, 0), topic) == ABSENT:
            add_dish(words, menu_at(words, token - 1, 0), topic)
        self.move_word(token, topic, link, change)
        self.backoffs[topic] = words.totals[topic].backoff
        self.count_draw(topic, change)
        if link and change < 0:
            context = find_dish(words, menu_at(words, token - 1, 0), topic)
            if context != ABSENT and not words.dishes[context].customers and not words.dishes[context].followers:
                drop_dish(words, menu_at(words, token - 1, 0), context)

    cdef inline void move_word(self, Py_ssize_t token, int topic, int link, int change) noexcept nogil:
        cdef Words* words = self.words
        cdef Ladder ladder
        find_ladder(words, &ladder, token, link, topic, &self.seats[0])
        if link and self.bigrams_apart:
            if ladder.dishes[1] == ABSENT:
                ladder.dishes[1] = add_dish(words, menu_at(words, token, 1), topic)
            words.dishes[ladder.dishes[1]].customers += change
            words.dishes[ladder.contexts[1]].followers += change
            if not words.dishes[ladder.dishes[1]].customers:
                drop_dish(words, menu_at(words, token, 1), ladder.dishes[1])
        elif change < 0:
            move_customer(words, &ladder, token, topic, tables_to_close(words, &ladder, &self.random), -1)
        else:
            predict(words, &ladder, token, topic)
            move_customer(words, &ladder, token, topic, tables_to_open(&ladder, &self.random), 1)
