# What decides whether a phrase goes on (docs/models.md, "Phrase rules").
from libc.stdint cimport int32_t

from cython_ext.dishes cimport ABSENT, Dish, Menu, Words, add_dish, drop_dish, find_dish, gram_at
from cython_ext.kind cimport Kind


cdef struct Switch:
    # How often a phrase ended or went on, priors included.
    double ended
    double went_on


cdef struct Switches:
    Switch* by_word  # [unigram], if the kind is `switched`
    # [unigram], with `switch_by_topic`. A dish's customers are the switch's uses, its tables those that
    # went on, and `by_word` holds only the prior.
    Menu* by_topic
    # [unigram or bigram], with `shared_bigrams`: the buddies after each word, and those of each bigram.
    double* buddies
    double buddy_prior  # for one bigram


cdef inline Switch switch_after(
    const Kind* kind, const Switches* switches, const Words* words, Py_ssize_t token, int topic
) noexcept nogil:
    cdef Switch switch = switches.by_word[gram_at(words, token, 0)]
    cdef const Dish* uses
    if kind.switch_by_topic:
        uses = words.dishes + find_dish(words, switches.by_topic + gram_at(words, token, 0), topic)
        switch.ended += uses.customers - uses.tables
        switch.went_on += uses.tables
    return switch


cdef inline double switch_probability(Switch switch, bint link) noexcept nogil:
    return (switch.went_on if link else switch.ended) / (switch.ended + switch.went_on)


cdef inline void count_switch(
    const Kind* kind, Switches* switches, Words* words, Py_ssize_t token, int topic, bint link, int change
) noexcept nogil:
    """Of the switch after the token."""
    cdef int32_t dish, word = gram_at(words, token, 0)
    if not kind.switch_by_topic:
        switches.by_word[word].went_on += change * link
        switches.by_word[word].ended += change * (1 - link)
        return
    dish = find_dish(words, switches.by_topic + word, topic)
    if dish == ABSENT:
        dish = add_dish(words, switches.by_topic + word, topic)
    words.dishes[dish].customers += change
    words.dishes[dish].tables += change * link
    if words.dishes[dish].customers == 0:
        drop_dish(words, switches.by_topic + word, dish)


cdef inline double predict_buddy(const Switches* switches, const Words* words, Py_ssize_t token, double own) noexcept nogil:
    """`own` is 1 if the token itself is in the counts, to leave it out."""
    return (switches.buddies[gram_at(words, token, 1)] - own + switches.buddy_prior) / (
        switches.buddies[gram_at(words, token - 1, 0)] - own + words.processes[1].concentration
    )


cdef inline void count_buddy(Switches* switches, const Words* words, Py_ssize_t token, int change) noexcept nogil:
    switches.buddies[gram_at(words, token, 1)] += change
    switches.buddies[gram_at(words, token - 1, 0)] += change
