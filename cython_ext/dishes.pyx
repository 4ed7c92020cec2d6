"""Lays a shard's share of the broadcast counts out for the sweep."""
cimport cython
from libc.stdint cimport int32_t

import numpy as np

from cython_ext.restaurant cimport Processes


cdef inline void insert_by_size(Dish* dishes, Menu* menu, Dish dish) noexcept nogil:
    # Large dishes first, so that searches end early. Ties go by topic: arrival order must not matter.
    cdef int place = menu.start + menu.length
    while place > menu.start and (
        dishes[place - 1].customers < dish.customers
        or dishes[place - 1].customers == dish.customers and dishes[place - 1].topic > dish.topic
    ):
        dishes[place] = dishes[place - 1]
        place -= 1
    dishes[place] = dish
    menu.length += 1


@cython.final
cdef class Dishes:
    def __init__(self, Processes processes, grams, Py_ssize_t gram_count, base, dish_grams, dishes, totals):
        self.tokens, self.topics, self.unigrams = len(grams), len(totals), len(base)
        if grams.shape[1] != processes.order or dishes.shape != (len(dish_grams), sizeof(Dish) // 4):
            raise ValueError("the arrays' shapes do not agree")
        for name, values, end in [("word", grams[:, 0], len(base)), ("n-gram", dish_grams, gram_count),
                                  ("topic", dishes[:, 0], self.topics)]:
            if len(values) and not 0 <= values.min() <= values.max() < end:
                raise ValueError(f"a {name} is out of range")
        served = np.bincount(dish_grams, minlength=gram_count)
        occurrences = np.bincount(grams.ravel() + 1, minlength=gram_count + 1)[1:]
        ends = np.cumsum(np.maximum(served, np.minimum(served + occurrences, self.topics)))
        if ends[gram_count - 1] >= 2**31:
            raise ValueError("the shard is too large")

        self.processes, self.grams, self.base = processes, grams, base
        self.menus = np.zeros((gram_count + 1, 2), np.int32)
        self.menus[1:, 0] = ends
        self.dishes = np.empty((ends[gram_count - 1], sizeof(Dish) // 4), np.int32)
        self.totals = np.zeros((self.topics, sizeof(TopicTotals) // 8))
        cdef const int32_t[:, ::1] grams_view = grams
        cdef const double[::1] base_view = base
        cdef int32_t[:, ::1] menus_view = self.menus
        cdef int32_t[:, ::1] dishes_view = self.dishes
        cdef double[:, ::1] totals_view = self.totals
        self.words = Words(
            processes.order, &processes.by_length[0], &grams_view[0, 0], &base_view[0], <Menu*> &menus_view[0, 0],
            <Dish*> &dishes_view[0, 0], <TopicTotals*> &totals_view[0, 0], Dish(-1, 0, 0, 0, 0),
        )

        self.totals[:, :2] = totals
        cdef const int32_t[::1] given_grams = dish_grams
        cdef const int32_t[:, ::1] given = dishes
        cdef Py_ssize_t row
        with nogil:
            for row in range(self.topics):
                change_totals(&self.words, row, 0, 0)
            for row in range(given.shape[0]):
                insert_by_size(self.words.dishes, self.words.menus + given_grams[row], (<Dish*> &given[row, 0])[0])

    def export(self):
        lengths = self.menus[:, 1]
        gram = np.repeat(np.arange(len(lengths)), lengths)
        within = np.arange(len(gram)) - (np.cumsum(lengths) - lengths)[gram]
        return gram, self.dishes[self.menus[gram, 0] + within], self.totals[:, :2].copy()
