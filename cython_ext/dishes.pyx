"""Lays a shard's share of the broadcast counts out for the sweep."""
cimport cython
from libc.stdint cimport int32_t, int64_t

import numpy as np

from cython_ext.restaurant cimport Processes


@cython.final
cdef class Dishes:
    def __init__(self, Processes processes, grams, const int64_t[::1] starts, base, parts, totals, bint untied=False):
        cdef int length, order = processes.order
        self.tokens, self.topics, self.unigrams = len(grams), len(totals), len(base)
        if grams.shape[1] != order or starts.shape[0] != order + 1 or starts[1] != self.unigrams:
            raise ValueError("the arrays' shapes do not agree")
        self.menu_count = starts[order]
        check_range("word", grams[:, 0], len(base))
        served = np.zeros(self.menu_count, np.int64)
        for menus, topics, dishes in parts:
            if dishes.shape != (len(menus), sizeof(Dish) // 4) or len(topics) != len(menus):
                raise ValueError("the arrays' shapes do not agree")
            check_range("menu", menus, self.menu_count)
            check_range("topic", topics, min(self.topics, 2**16))
            np.add.at(served, menus, 1)
        occurrences = np.zeros(starts[order] + 1, np.int64)  # the last is for -1
        np.add.at(occurrences, grams.ravel(), 1)
        occurrences = occurrences[:starts[order]]
        occurrences[:self.unigrams] *= 1 + untied  # a token may also be the context of the next one's topic
        room = np.maximum(served, np.minimum(served + occurrences, self.topics))
        cdef Py_ssize_t size = 1 + room.sum() + MENU_OVERRUN
        if size >= 2**31:
            raise ValueError("the shard is too large")

        self.processes, self.grams, self.base = processes, grams, base
        self.menus = np.zeros((self.menu_count, 2), np.int32)
        self.menus[:, 0] = 1 + np.cumsum(room) - room
        # In one allocation, which is then large enough for NumPy to ask for huge pages.
        memory = np.zeros((sizeof(Dish) // 4 + 1) * size, np.int32)
        self.dishes = memory[:len(memory) - size].reshape(size, -1)
        self.entries = memory[len(memory) - size:]
        self.totals = np.zeros((self.topics, sizeof(TopicTotals) // 8))
        self.totals[:, :2] = totals
        cdef const int32_t[:, ::1] grams_view = grams
        cdef const double[::1] base_view = base
        cdef int32_t[:, ::1] menus_view = self.menus
        cdef int32_t[:, ::1] dishes_view = self.dishes
        cdef int32_t[::1] entries_view = self.entries
        cdef double[:, ::1] totals_view = self.totals
        self.words = Words(
            order, &processes.by_length[0], &grams_view[0, 0], &base_view[0], <Menu*> &menus_view[0, 0],
            <Dish*> &dishes_view[0, 0], <Entry*> &entries_view[0], <TopicTotals*> &totals_view[0, 0],
        )

        cdef const int32_t[::1] given_menus, given_topics
        cdef const int32_t[:, ::1] given
        cdef Py_ssize_t row
        cdef int32_t dish
        for row in range(self.topics):
            change_totals(&self.words, row, 0, 0)
        for given_menus, given_topics, given in parts:
            with nogil:
                for row in range(given.shape[0]):
                    if given[row, 0] == given[row, 2] == 0:
                        continue
                    dish = make_way(&self.words, self.words.menus + given_menus[row], given_topics[row])
                    self.words.dishes[dish] = (<Dish*> &given[row, 0])[0]
                    length = 0
                    while length < order - 1 and given_menus[row] >= starts[length + 1]:
                        length += 1
                    self.words.entries[dish] = make_entry(<float> mass_of(&self.words, dish, length), given_topics[row])

    def export(self):
        lengths = self.menus[:, 1]
        menus = np.repeat(np.arange(len(lengths)), lengths)
        rows = self.menus[menus, 0] + np.arange(len(menus)) - (np.cumsum(lengths) - lengths)[menus]
        return menus, self.entries[rows] & 0xFFFF, self.dishes[rows], self.totals[:, :2].copy()


cdef check_range(name, values, end):
    if len(values) and not 0 <= values.min() <= values.max() < end:
        raise ValueError(f"a {name} is out of range")


cdef inline int32_t make_way(Words* words, Menu* menu, int topic) noexcept nogil:
    # A menu starts in order of topic, so that the order in which reducers' parts arrive does not matter.
    cdef int32_t dish = add_dish(words, menu, topic)
    while dish > menu.start and topic_of(words.entries[dish - 1]) > topic:
        words.entries[dish], words.dishes[dish] = words.entries[dish - 1], words.dishes[dish - 1]
        dish -= 1
    return dish
