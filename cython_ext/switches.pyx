"""Lays out the switches that each topic has after a shard's words."""
cimport cython
from libc.stdint cimport int32_t

import numpy as np

from cython_ext.dishes cimport MENU_OVERRUN


@cython.final
cdef class TopicSwitches:
    def __init__(self, token_words, int word_count, int topic_count, words, topics, counts):
        if not len(words) == len(topics) == len(counts) or topic_count > 2**16:
            raise ValueError("expected a word, a topic and two counts for each switch")
        for values, end in [(token_words, word_count), (words, word_count), (topics, topic_count)]:
            if len(values) and not 0 <= values.min() <= values.max() < end:
                raise ValueError("a word or a topic is out of range")
        used = np.flatnonzero(counts.any(axis=1))
        used = used[np.lexsort((topics[used], words[used]))]
        lengths = np.bincount(words[used], minlength=word_count)
        room = np.maximum(lengths, np.minimum(lengths + np.bincount(token_words, minlength=word_count), topic_count))
        starts = 1 + np.cumsum(room) - room
        slots = np.arange(len(used)) + (starts - np.cumsum(lengths) + lengths)[words[used]]
        entries, uses = np.zeros(1 + room.sum() + MENU_OVERRUN, np.int32), np.zeros((1 + room.sum(), 2), np.int32)
        entries[slots], uses[slots] = topics[used], counts[used]
        cdef int32_t[:, ::1] menus_view = np.stack([starts, lengths], axis=1).astype(np.int32), uses_view = uses
        cdef int32_t[::1] entries_view = entries
        self.buffers, self.word_count = (menus_view, entries_view, uses_view), word_count
        self.table = SwitchTable(<Menu*> &menus_view[0, 0], <Entry*> &entries_view[0], <Uses*> &uses_view[0, 0])
