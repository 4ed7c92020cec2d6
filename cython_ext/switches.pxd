# What decides whether a phrase goes on (docs/models.md, "Phrase rules").
cimport cython
from libc.stdint cimport int32_t

from cython_ext.dishes cimport ABSENT, Entry, Menu, Words, find_topic, gram_at
from cython_ext.kind cimport Kind


cdef struct Switch:
    # How often a phrase ended or went on, priors included.
    double ended
    double went_on


cdef struct Uses:
    int32_t ended
    int32_t went_on


cdef struct SwitchTable:
    # Laid out as dishes are: a menu for each word, of the topics that have used its switch.
    Menu* menus
    Entry* topics  # [slot]
    Uses* uses  # [slot]; all zero at ABSENT


@cython.final
cdef class TopicSwitches:
    cdef SwitchTable table
    cdef int word_count
    cdef object buffers


cdef struct Switches:
    Switch* by_word  # [unigram], if the kind is `switched`; with `switch_by_topic`, only the prior
    SwitchTable by_topic
    # [unigram or bigram], with `shared_bigrams`: the buddies after each word, and those of each bigram.
    double* buddies
    double buddy_prior  # for one bigram


cdef inline int32_t find_slot(const SwitchTable* table, int word, int topic) noexcept nogil:
    cdef int place = find_topic(table.topics + table.menus[word].start, table.menus[word].length, topic)
    return (table.menus[word].start + place) * (place < table.menus[word].length)


cdef inline Switch with_uses(Switch prior, Uses uses) noexcept nogil:
    return Switch(prior.ended + uses.ended, prior.went_on + uses.went_on)


cdef inline Switch switch_after(
    const Kind* kind, const Switches* switches, const Words* words, Py_ssize_t token, int topic
) noexcept nogil:
    cdef int word = gram_at(words, token, 0)
    if not kind.switch_by_topic:
        return switches.by_word[word]
    return with_uses(switches.by_word[word], switches.by_topic.uses[find_slot(&switches.by_topic, word, topic)])


cdef inline double switch_probability(Switch switch, bint link) noexcept nogil:
    return (switch.went_on if link else switch.ended) / (switch.ended + switch.went_on)


cdef inline void count_switch(
    const Kind* kind, Switches* switches, Words* words, Py_ssize_t token, int topic, bint link, int change
) noexcept nogil:
    """Changes the counts of the switch after the token."""
    cdef int32_t slot, word = gram_at(words, token, 0)
    if not kind.switch_by_topic:
        switches.by_word[word].went_on += change * link
        switches.by_word[word].ended += change * (1 - link)
        return
    cdef SwitchTable* table = &switches.by_topic
    cdef Menu* menu = table.menus + word
    slot = find_slot(table, word, topic)
    if slot == ABSENT:
        slot = menu.start + menu.length
        menu.length += 1
        table.topics[slot], table.uses[slot] = topic, Uses(0, 0)
    table.uses[slot].went_on += change * link
    table.uses[slot].ended += change * (1 - link)
    if table.uses[slot].ended == table.uses[slot].went_on == 0:
        menu.length -= 1
        table.topics[slot], table.uses[slot] = table.topics[menu.start + menu.length], table.uses[menu.start + menu.length]


cdef inline double predict_buddy(const Switches* switches, const Words* words, Py_ssize_t token, double own) noexcept nogil:
    """`own` is 1 if the token itself is in the counts, to leave it out."""
    return (switches.buddies[gram_at(words, token, 1)] - own + switches.buddy_prior) / (
        switches.buddies[gram_at(words, token - 1, 0)] - own + words.processes[1].concentration
    )


cdef inline void count_buddy(Switches* switches, const Words* words, Py_ssize_t token, int change) noexcept nogil:
    switches.buddies[gram_at(words, token, 1)] += change
    switches.buddies[gram_at(words, token - 1, 0)] += change
