"""The sweep of models whose linked words draw topics of their own (docs/models.md, "Untied models")."""
cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import numpy as np

from cython_ext.dishes cimport (
    ABSENT, Ladder, Dishes, Menu, Words, add_dish, drop_dish, find_ladder, find_dish, gram_at, mass_of,
    menu_at, move_customer, predict, tables_to_close, tables_to_open, topic_of,
)
from cython_ext.kind cimport Kind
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
    cdef double[:, ::1] weights  # [link, topic]
    cdef double[::1] mix  # [topic]: the segment's prior and draws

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
        self.weights, self.mix = np.zeros((2, dishes.topics)), np.zeros(dishes.topics)
        self.switches.buddy_prior = bigram_prior
        if kind.switched:
            if by_topic is None or by_topic.word_count != dishes.unigrams or switches.shape != (dishes.unigrams, 2):
                raise ValueError("expected a switch for each word and topic")
            self.switch_priors, self.by_topic = switches, by_topic
            self.switches.by_word = <Switch*> &self.switch_priors[0, 0]
            self.switches.by_topic = by_topic.table

    def sweep(self, uint64_t seed, const double[:, ::1] priors, const int32_t[::1] chosen):
        if priors.shape[1] != self.mix.shape[0] or chosen.shape[0] != self.starts.shape[0] - 1:
            raise ValueError("expected a prior for each topic, and a row of them for each segment")
        if not 0 <= np.min(chosen) <= np.max(chosen) < priors.shape[0]:
            raise ValueError("a row is out of range")
        cdef Py_ssize_t segment, token, changes = 0
        self.random.state = seed
        with nogil:
            for segment in range(chosen.shape[0]):
                self.mix[:] = priors[chosen[segment]]
                for token in range(self.starts[segment], self.starts[segment + 1]):
                    self.mix[self.topics[token]] += 1
                for token in range(self.starts[segment], self.starts[segment + 1]):
                    changes += self.resample(token, priors[chosen[segment], self.topics[token]])
        return changes, changes

    cdef bint resample(self, Py_ssize_t token, double prior) noexcept nogil:
        """A Gibbs step. `prior` is that of the token's topic, which rounding must not take away."""
        cdef int topic = self.topics[token], link = self.links[token], topics = self.mix.shape[0]
        cdef bint follows = gram_at(self.words, token, 1) >= 0
        cdef bint precedes = token + 1 < self.topics.shape[0] and gram_at(self.words, token + 1, 1) >= 0
        self.count(token, follows, precedes, -1)
        self.mix[topic] = max(self.mix[topic] - 1, prior)
        self.weigh_word(token, follows)
        if self.kind.switched:
            self.weigh_switches(token, follows, precedes)
        cdef int choice = self.draw(follows and not self.kind.switched, 1 + follows)
        self.topics[token], self.links[token] = choice % topics, choice // topics
        self.mix[self.topics[token]] += 1
        self.count(token, follows, precedes, 1)
        return choice != link * topics + topic

    cdef void weigh_word(self, Py_ssize_t token, bint follows) noexcept nogil:
        """Fills `weights` with the word's probabilities."""
        cdef const Words* words = self.words
        cdef double* alone = &self.weights[0, 0]
        cdef double* linked = &self.weights[1, 0]
        cdef double base = words.base[gram_at(words, token, 0)], concentration = words.processes[1].concentration
        cdef const Menu* menu = menu_at(words, token, 0)
        cdef int topic, dish
        for topic in range(self.mix.shape[0]):
            alone[topic] = words.totals[topic].backoff * base
        for dish in range(menu.start, menu.start + menu.length):
            topic = topic_of(words.entries[dish])
            alone[topic] += mass_of(words, dish, 0) * words.totals[topic].inverse
        if not follows:
            return
        for topic in range(self.mix.shape[0]):
            linked[topic] = self.switches.buddy_prior / concentration if self.bigrams_apart else alone[topic]
        menu = menu_at(words, token, 1)
        for dish in range(menu.start, menu.start + menu.length):
            linked[topic_of(words.entries[dish])] += words.dishes[dish].customers / concentration
        menu = menu_at(words, token - 1, 0)
        for dish in range(menu.start, menu.start + menu.length):
            linked[topic_of(words.entries[dish])] *= concentration / (words.dishes[dish].followers + concentration)

    cdef void weigh_switches(self, Py_ssize_t token, bint follows, bint precedes) noexcept nogil:
        """Multiplies `weights` by the chances of the switches before and after the token, up to a common factor."""
        cdef const Words* words = self.words
        cdef const Menu* menu = self.switches.by_topic.menus + gram_at(words, token, 0)
        cdef int topic, slot, link
        cdef Switch before, after
        if follows:
            before = switch_after(&self.kind, &self.switches, words, token - 1, self.topics[token - 1])
            for topic in range(self.mix.shape[0]):
                self.weights[1, topic] *= before.went_on / before.ended
        if not precedes:
            return
        cdef bint goes_on = self.links[token + 1]
        cdef double unused = switch_probability(self.switches.by_word[gram_at(words, token, 0)], goes_on)
        for slot in range(menu.start, menu.start + menu.length):
            topic = self.switches.by_topic.topics[slot]
            after = with_uses(self.switches.by_word[gram_at(words, token, 0)], self.switches.by_topic.uses[slot])
            for link in range(1 + follows):
                self.weights[link, topic] *= switch_probability(after, goes_on) / unused
        if follows and gram_at(words, token - 1, 0) == gram_at(words, token, 0):
            # In the topic of the word before, the two switches are one.
            for link in range(2):
                after = Switch(before.ended + 1 - link, before.went_on + link)
                self.weights[link, self.topics[token - 1]] *= (
                    switch_probability(after, goes_on) / switch_probability(before, goes_on)
                )

    cdef int draw(self, int first_link, int end_link) noexcept nogil:
        """A place in `weights`, by its product with the mix."""
        cdef int link, topic, topics = self.mix.shape[0]
        cdef double* sums = &self.weights[0, 0]
        cdef double total = 0
        for link in range(first_link, end_link):
            for topic in range(topics):
                total += sums[link * topics + topic] * self.mix[topic]
                sums[link * topics + topic] = total
        cdef double target = uniform(&self.random) * total
        cdef int middle, low = first_link * topics, high = end_link * topics - 1
        while low < high:
            middle = (low + high) // 2
            if sums[middle] > target:
                high = middle
            else:
                low = middle + 1
        return low

    cdef void count(self, Py_ssize_t token, bint follows, bint precedes, int change) noexcept nogil:
        """Adds (+1) or removes (-1) the token's word and both of its switches."""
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
