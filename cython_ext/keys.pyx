"""Groups and finds keys that are pairs of small integers, in linear time."""
from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np

cdef enum:
    MOST_DIGIT_BITS = 13
    MOST_DIGITS = 1 << MOST_DIGIT_BITS


cdef struct Keyed:
    uint64_t key
    int64_t index


def group_keys(const int64_t[::1] keys):
    cdef Py_ssize_t index, count = keys.shape[0], distinct = 0
    cdef int64_t used = 0
    for index in range(count):
        used |= keys[index]
    if used < 0:
        raise ValueError("a key is negative")
    cdef int second_bits = int(used & 0xFFFFFFFFLL).bit_length(), bits = second_bits + int(used >> 32).bit_length()
    cdef int64_t[:, :, ::1] buffers = np.empty((2, count + 1, 2), np.int64)
    cdef Keyed* entries = <Keyed*> &buffers[0, 0, 0]
    cdef Keyed* spare = <Keyed*> &buffers[1, 0, 0]
    found, groups = np.empty(count, np.int64), np.empty(count, np.int32)
    cdef int64_t[::1] found_view = found
    cdef int32_t[::1] groups_view = groups
    cdef uint64_t key, last = ~0ULL
    cdef int shift = 0, passes = max(1, (bits + MOST_DIGIT_BITS - 1) // MOST_DIGIT_BITS)
    cdef int digit_bits = (bits + passes - 1) // passes
    with nogil:
        for index in range(count):
            entries[index] = Keyed(keys[index] >> 32 << second_bits | keys[index] & 0xFFFFFFFFLL, index)
        while shift < bits:
            sort_by_digit(entries, spare, count, shift, (1 << digit_bits) - 1)
            entries, spare = spare, entries
            shift += digit_bits
        for index in range(count):
            key = entries[index].key
            distinct += key != last
            found_view[distinct - 1] = key >> second_bits << 32 | key & ((1ULL << second_bits) - 1)
            groups_view[entries[index].index] = distinct - 1
            last = key
    return found[:distinct].copy(), groups


cdef void sort_by_digit(const Keyed* entries, Keyed* out, Py_ssize_t count, int shift, int mask) noexcept nogil:
    cdef Py_ssize_t places[MOST_DIGITS]
    cdef Py_ssize_t index, digit, total = 0
    for digit in range(mask + 1):
        places[digit] = 0
    for index in range(count):
        places[entries[index].key >> shift & mask] += 1
    for digit in range(mask + 1):
        places[digit], total = total, total + places[digit]
    for index in range(count):
        digit = entries[index].key >> shift & mask
        out[places[digit]] = entries[index]
        places[digit] += 1


def find_keys(const int64_t[::1] keys, const int64_t[::1] wanted):
    places = np.full(wanted.shape[0], -1)
    if not keys.shape[0]:
        return places
    cdef int64_t[::1] places_view = places
    cdef int64_t first, lowest = keys[0] >> 32, highest = keys[keys.shape[0] - 1] >> 32
    cdef const int64_t[::1] ends = np.cumsum(np.bincount((np.asarray(keys) >> 32) - lowest + 1))
    cdef Py_ssize_t index, place, length
    with nogil:
        for index in range(wanted.shape[0]):
            first = wanted[index] >> 32
            if not lowest <= first <= highest:
                continue
            place = ends[first - lowest]
            length = ends[first - lowest + 1] - place
            while length > 1:
                place += (keys[place + (length >> 1)] <= wanted[index]) * (length >> 1)
                length -= length >> 1
            places_view[index] = place if keys[place] == wanted[index] else -1
    return places


def count_in_rows(const int32_t[::1] columns, const int64_t[::1] starts, int width):
    if columns.shape[0] and not 0 <= np.min(columns) <= np.max(columns) < width:
        raise ValueError("a column is out of range")
    if (np.diff(starts, prepend=0, append=columns.shape[0]) < 0).any():
        raise ValueError("rows must be consecutive")
    found, counts = np.empty(columns.shape[0], np.int32), np.empty(columns.shape[0], np.int32)
    ends = np.zeros(starts.shape[0], np.int32)
    cdef int32_t[::1] found_view = found, counts_view = counts, ends_view = ends
    cdef int32_t[::1] entry_of = np.full(width, -1, np.int32)  # [column]: its latest
    cdef Py_ssize_t row, place
    cdef int32_t column, entries = 0
    with nogil:
        for row in range(starts.shape[0] - 1):
            for place in range(starts[row], starts[row + 1]):
                column = columns[place]
                if entry_of[column] < ends_view[row]:
                    entry_of[column], found_view[entries], counts_view[entries] = entries, column, 0
                    entries += 1
                counts_view[entry_of[column]] += 1
            ends_view[row + 1] = entries
    return counts[:entries], found[:entries], ends
