"""Seats merged n-gram counts in their topics' suffix trees (docs/models.md, "Seating")."""
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

from cython_ext.restaurant cimport (
    MAX_ORDER, Process, Processes, backoff_mass, closes_table, opens_table, own_mass
)
from cython_ext.rng cimport Random, random_bits, uniform


cdef struct Row:
    # An n-gram of one topic, both as a dish and as the context of longer ones.
    int32_t context  # row of the n-gram without its last word; after the n-grams comes a row per topic
    int32_t suffix  # row of the n-gram without its first word
    int32_t length  # of the context
    int32_t customers
    int32_t tables
    int32_t followers  # customers with this row as their context
    int32_t follower_tables
    float base  # the last word's probability under the base distribution


cdef inline void seat(Row* rows, const Process* processes, Row* dish, Random* random) noexcept nogil:
    cdef Row* chain[MAX_ORDER]
    cdef double own[MAX_ORDER]
    cdef double backoff[MAX_ORDER]
    cdef Row* context
    cdef int length, longest = dish.length
    cdef double probability = dish.base
    chain[longest] = dish
    for length in range(longest, 0, -1):
        chain[length - 1] = rows + chain[length].suffix
    for length in range(longest + 1):
        context = rows + chain[length].context
        own[length] = own_mass(processes + length, chain[length].customers, chain[length].tables)
        backoff[length] = backoff_mass(processes + length, context.follower_tables) * probability
        if length < longest:
            probability = (own[length] + backoff[length]) / (context.followers + processes[length].concentration)
    for length in range(longest, -1, -1):
        context = rows + chain[length].context
        chain[length].customers += 1
        context.followers += 1
        if not opens_table(own[length], backoff[length], random):
            return
        chain[length].tables += 1
        context.follower_tables += 1


cdef inline void unseat(Row* rows, const Process* processes, Row* dish, Random* random) noexcept nogil:
    cdef bint closes
    while True:
        closes = closes_table(processes + dish.length, dish.customers, dish.tables, random)
        dish.customers -= 1
        dish.tables -= closes
        rows[dish.context].followers -= 1
        rows[dish.context].follower_tables -= closes
        if not closes or dish.length == 0:
            return
        dish = rows + dish.suffix


cdef inline int count_discount_factors(const Process* process, const Row* dish, Random* random) noexcept nogil:
    # Each customer who joined a table had the weight (c - 1 - t) + t (1 - d); draw which term it was.
    cdef int customers = dish.customers, tables = dish.tables, factors = 0
    while customers > tables:
        if closes_table(process, customers, tables, random):
            tables -= 1
        else:
            factors += uniform(random) * own_mass(process, customers - 1, tables) < tables * (1 - process.discount)
        customers -= 1
    return factors


def seat_topics(Processes processes, topic, prefix, suffix, length, direct, base, const uint64_t[::1] seeds, int passes):
    cdef Py_ssize_t count = len(topic), topics = seeds.shape[0]
    for name, values, end in [("topic", topic, topics), ("length", length, processes.order),
                              ("prefix", prefix[length > 0], count), ("suffix", suffix[length > 0], count)]:
        if len(values) and not 0 <= values.min() <= values.max() < end:
            raise ValueError(f"a {name} is out of range")
    table = np.zeros((count + topics, sizeof(Row) // 4), np.int32)
    table[:count, 0] = np.where(length > 0, prefix, count + topic)
    table[:count, 1] = suffix
    table[:count, 2] = length
    table.view(np.float32)[:count, 7] = base
    by_topic = np.argsort(topic, kind="stable").astype(np.int32)
    factors = np.zeros(processes.order, np.int64)

    cdef int32_t[:, ::1] table_view = table
    cdef Row* rows = <Row*> &table_view[0, 0]
    cdef const int32_t[::1] order = by_topic
    cdef const int64_t[::1] row_ends = np.cumsum(np.bincount(topic, minlength=topics))
    cdef int32_t[::1] queue = np.repeat(by_topic, direct[by_topic])
    cdef const int64_t[::1] queue_ends = np.cumsum(np.bincount(topic, direct, topics)).astype(np.int64)
    cdef int64_t[::1] factors_view = factors
    cdef const Process* by_length = processes.by_length
    cdef Py_ssize_t current, place, other, first = 0, first_row = 0
    cdef Row* dish
    cdef Random random
    with nogil:
        for current in range(topics):
            random.state = seeds[current]
            for place in range(first, queue_ends[current]):
                other = place + random_bits(&random) % (queue_ends[current] - place)
                queue[place], queue[other] = queue[other], queue[place]
                seat(rows, by_length, rows + queue[place], &random)
            # Seating one by one ignores later customers; Gibbs passes move it to the posterior.
            for _ in range(passes):
                for place in range(first, queue_ends[current]):
                    unseat(rows, by_length, rows + queue[place], &random)
                    seat(rows, by_length, rows + queue[place], &random)
            for place in range(first_row, row_ends[current]):
                dish = rows + order[place]
                factors_view[dish.length] += count_discount_factors(by_length + dish.length, dish, &random)
            first, first_row = queue_ends[current], row_ends[current]
    return table[:count, 3].copy(), table[:count, 4].copy(), factors
