"""Seats merged n-gram counts in their topics' suffix trees (docs/models.md, "Seating")."""
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

from cython_ext.dishes cimport Dish
from cython_ext.restaurant cimport (
    MAX_ORDER, Process, Processes, backoff_mass, closes_table, opens_table, own_mass
)
from cython_ext.rng cimport Random, random_bits, uniform

cdef enum:
    ROUNDS = 8  # in which a row's customers arrive, so that no row finds the restaurant much emptier than another


cdef struct House:
    # The restaurants of one topic. The arrays are by row, as in noc_core/models/ngrams.py.
    const Process* processes
    const int64_t* keys
    const int32_t* suffixes
    const int32_t* direct
    const double* base  # [word]
    Dish* dishes
    Dish* topic  # stands for the empty context
    int order
    Py_ssize_t firsts[MAX_ORDER]  # [context length]: the topic's rows
    Py_ssize_t ends[MAX_ORDER]
    Random random


cdef inline Dish* context_of(const House* house, Py_ssize_t row, int length) noexcept nogil:
    return house.dishes + (house.keys[row] >> 32) if length else house.topic


cdef inline double joining_weight(const House* house, Py_ssize_t row, int length) noexcept nogil:
    return own_mass(house.processes + length, house.dishes[row].customers, house.dishes[row].tables)


cdef double opening_weight(const House* house, Py_ssize_t row, int length) noexcept nogil:
    cdef double mass = backoff_mass(house.processes + length, context_of(house, row, length).follower_tables)
    if length == 0:
        return mass * house.base[house.keys[row] & 0xFFFFFFFFLL]
    row, length = house.suffixes[row], length - 1
    return mass * (joining_weight(house, row, length) + opening_weight(house, row, length)) / (
        context_of(house, row, length).followers + house.processes[length].concentration
    )


cdef void seat(House* house, Py_ssize_t row, int length, int customers) noexcept nogil:
    cdef Dish* dish = house.dishes + row
    cdef double opening = -1  # stays the same until a table opens
    context_of(house, row, length).followers += customers
    for _ in range(customers):
        if dish.customers and opening < 0:
            opening = opening_weight(house, row, length)
        if opens_table(joining_weight(house, row, length), opening, &house.random):
            open_table(house, row, length)
            opening = -1
        dish.customers += 1


cdef inline void open_table(House* house, Py_ssize_t row, int length) noexcept nogil:
    house.dishes[row].tables += 1
    context_of(house, row, length).follower_tables += 1
    if length:
        seat(house, house.suffixes[row], length - 1, 1)


cdef inline bint sits_alone(House* house, Py_ssize_t row, int length) noexcept nogil:
    return closes_table(house.processes + length, house.dishes[row].customers, house.dishes[row].tables, &house.random)


cdef void unseat(House* house, Py_ssize_t row, int length, bint closes) noexcept nogil:
    cdef Dish* context = context_of(house, row, length)
    house.dishes[row].customers -= 1
    house.dishes[row].tables -= closes
    context.followers -= 1
    context.follower_tables -= closes
    if closes and length:
        unseat(house, house.suffixes[row], length - 1, sits_alone(house, house.suffixes[row], length - 1))


cdef inline void reseat(House* house, Py_ssize_t row, int length) noexcept nogil:
    """Makes a Gibbs step for each of the row's own tokens. Most change nothing, and then nothing is written."""
    cdef double opening = -1
    for _ in range(house.direct[row]):
        if sits_alone(house, row, length):
            unseat(house, row, length, True)
            seat(house, row, length, 1)
            opening = -1
            continue
        if opening < 0:
            opening = opening_weight(house, row, length)
        if opens_table(joining_weight(house, row, length) - 1, opening, &house.random):
            open_table(house, row, length)
            opening = -1


cdef void seat_topic(House* house, int passes) noexcept nogil:
    cdef Random lots, first_lots = Random(random_bits(&house.random))
    cdef Py_ssize_t row
    cdef int64_t turn, offset, arriving
    cdef int length
    for turn in range(ROUNDS):
        lots = first_lots
        for length in range(house.order):
            for row in range(house.firsts[length], house.ends[length]):
                offset = turn * house.direct[row] + <int64_t> (random_bits(&lots) % ROUNDS)
                arriving = (offset + house.direct[row]) // ROUNDS - offset // ROUNDS
                if arriving:
                    seat(house, row, length, arriving)
    # Seating one by one ignores later customers; Gibbs passes move it to the posterior.
    for _ in range(passes):
        for length in range(house.order):
            for row in range(house.firsts[length], house.ends[length]):
                reseat(house, row, length)


cdef inline int count_discount_factors(const Process* process, const Dish* dish, Random* random) noexcept nogil:
    # Each customer who joined a table had the weight (c - 1 - t) + t (1 - d); draw which term it was.
    cdef int customers = dish.customers, tables = dish.tables, factors = 0
    while customers > tables:
        if closes_table(process, customers, tables, random):
            tables -= 1
        else:
            factors += uniform(random) * own_mass(process, customers - 1, tables) < tables * (1 - process.discount)
        customers -= 1
    return factors


def seat_topics(
    Processes processes, const int64_t[::1] keys, const int64_t[::1] starts, const int32_t[::1] suffixes,
    const int32_t[::1] direct, const double[::1] base, const uint64_t[::1] seeds, int passes,
):
    cdef Py_ssize_t row, end, topic, count = keys.shape[0], topics = seeds.shape[0]
    cdef int length, order = processes.order
    if starts.shape[0] != order + 1 or not count == starts[order] == suffixes.shape[0] == direct.shape[0]:
        raise ValueError("the arrays' shapes do not agree")
    for row in range(count):
        if not (0 <= keys[row] & 0xFFFFFFFFLL < base.shape[0] and (row < starts[1] or 0 <= suffixes[row] < count)):
            raise ValueError("a word or a suffix is out of range")
    table, factors = np.zeros((count + topics, sizeof(Dish) // 4), np.int32), np.zeros(order, np.int64)
    if not count:
        return table[:0], table[:, 2:], factors
    cdef int32_t[:, ::1] table_view = table
    cdef int64_t[::1] factors_view = factors
    cdef House house
    house.processes, house.order, house.base = processes.by_length, order, &base[0]
    house.keys, house.suffixes, house.direct, house.dishes = &keys[0], &suffixes[0], &direct[0], <Dish*> &table_view[0, 0]
    with nogil:
        for length in range(order):
            house.ends[length] = starts[length]
        for topic in range(topics):
            house.topic, house.random.state, end = house.dishes + count + topic, seeds[topic], topic + 1
            for length in range(order):
                row = house.firsts[length] = house.ends[length]
                while row < starts[length + 1] and keys[row] >> 32 < end:
                    row += 1
                end = house.ends[length] = row
            seat_topic(&house, passes)
            for length in range(order):
                for row in range(house.firsts[length], house.ends[length]):
                    factors_view[length] += count_discount_factors(house.processes + length, house.dishes + row, &house.random)
    return table[:count], table[count:, 2:], factors
