# The word model as one shard sees it: for each of the shard's n-grams, the topics that serve it.
cimport cython
from libc.stdint cimport int32_t, uint32_t

from cython_ext.restaurant cimport (
    MAX_ORDER, Process, Processes, backoff_mass, closes_table, opens_table, own_mass
)
from cython_ext.rng cimport Random

cdef extern from "simd.h" nogil:
    enum:
        LANES
        MENU_OVERRUN
    ctypedef uint32_t Entry
    Entry make_entry(float, int)
    int topic_of(Entry)
    float rough_mass(Entry)
    float coarse(float)
    double weigh_menu(const Entry*, int, const float*, float*)
    int find_topic(const Entry*, int, int)
    void prefetch(const void*)

cdef enum:
    ABSENT = 0  # this dish is all zero, and stands for any that is not served


cdef struct Dish:
    # An n-gram in one topic. A context always is a dish too, so its totals live here.
    int32_t customers  # c
    int32_t tables  # t
    int32_t followers  # customers with this n-gram as their context
    int32_t follower_tables


cdef struct Menu:
    int32_t start  # its first dish; room for every topic it may gain is reserved
    int32_t length


cdef struct TopicTotals:
    double customers  # of the empty context
    double tables
    double inverse  # 1 / (customers + concentration)
    double backoff  # the weight of the base distribution


cdef struct Words:
    int order  # N
    const Process* processes  # [context length]
    const int32_t* grams  # [token, context length]: the n-gram that ends at the token
    const double* base  # [unigram]: G0
    Menu* menus  # [n-gram]
    Dish* dishes
    Entry* entries  # [dish]: its topic and, roughly, c - d t; all that most moves read
    TopicTotals* totals  # [topic]


cdef struct Ladder:
    # What one token's word depends on in one topic, by context length.
    int longest
    int32_t dishes[MAX_ORDER]
    int32_t contexts[MAX_ORDER]
    double own[MAX_ORDER]  # the weight of joining a table
    double backoff[MAX_ORDER]  # the weight of opening one


@cython.final
cdef class Dishes:
    cdef Words words
    cdef readonly Py_ssize_t tokens, topics, unigrams, menu_count
    cdef Processes processes
    cdef object grams, base, menus, dishes, entries, totals


cdef inline int32_t gram_at(const Words* words, Py_ssize_t token, int length) noexcept nogil:
    return words.grams[token * words.order + length]


cdef inline Menu* menu_at(const Words* words, Py_ssize_t token, int length) noexcept nogil:
    return words.menus + gram_at(words, token, length)


cdef inline int32_t find_dish(const Words* words, const Menu* menu, int topic) noexcept nogil:
    cdef int place = find_topic(words.entries + menu.start, menu.length, topic)
    return (menu.start + place) * (place < menu.length)


cdef inline int32_t find_dish_at(const Words* words, const Menu* menu, int topic, int32_t guess) noexcept nogil:
    if <uint32_t> (guess - menu.start) < <uint32_t> menu.length and topic_of(words.entries[guess]) == topic:
        return guess
    return find_dish(words, menu, topic)


cdef inline double mass_of(const Words* words, int32_t dish, int length) noexcept nogil:
    return own_mass(words.processes + length, words.dishes[dish].customers, words.dishes[dish].tables)


cdef inline int32_t add_dish(Words* words, Menu* menu, int topic) noexcept nogil:
    cdef int32_t dish = menu.start + menu.length
    menu.length += 1
    words.entries[dish] = make_entry(1, topic)
    words.dishes[dish] = Dish(0, 0, 0, 0)
    return dish


cdef inline void drop_dish(Words* words, Menu* menu, int32_t dish) noexcept nogil:
    menu.length -= 1
    cdef int32_t last = menu.start + menu.length
    words.entries[dish], words.dishes[dish] = words.entries[last], words.dishes[last]


cdef inline void change_totals(Words* words, int topic, int customers, int tables) noexcept nogil:
    cdef TopicTotals* totals = words.totals + topic
    totals.customers += customers
    totals.tables += tables
    totals.inverse = 1 / (totals.customers + words.processes[0].concentration)
    totals.backoff = backoff_mass(words.processes, totals.tables) * totals.inverse


cdef inline void find_ladder(
    const Words* words, Ladder* ladder, Py_ssize_t token, int longest, int topic, const int32_t* seats
) noexcept nogil:
    """`seats` guesses each token's unigram dish."""
    cdef int length
    ladder.longest = longest
    ladder.dishes[0] = find_dish_at(words, menu_at(words, token, 0), topic, seats[token])
    for length in range(1, longest + 1):
        ladder.dishes[length] = find_dish(words, menu_at(words, token, length), topic)
        ladder.contexts[length] = find_dish_at(words, menu_at(words, token - 1, length - 1), topic, seats[token - 1])


cdef inline double predict(const Words* words, Ladder* ladder, Py_ssize_t token, int topic) noexcept nogil:
    """Returns the word's probability (docs/models.md, "Word model"), and leaves seating weights in the ladder."""
    cdef const TopicTotals* totals = words.totals + topic
    cdef const Process* process = words.processes
    cdef const Dish* context
    cdef int length
    ladder.own[0] = mass_of(words, ladder.dishes[0], 0) * totals.inverse
    ladder.backoff[0] = totals.backoff * words.base[gram_at(words, token, 0)]
    cdef double probability = ladder.own[0] + ladder.backoff[0]
    for length in range(1, ladder.longest + 1):
        process += 1
        context = words.dishes + ladder.contexts[length]
        ladder.own[length] = mass_of(words, ladder.dishes[length], length)
        ladder.backoff[length] = backoff_mass(process, context.follower_tables) * probability
        probability = (ladder.own[length] + ladder.backoff[length]) / (context.followers + process.concentration)
    return probability


cdef inline int tables_to_open(const Ladder* ladder, Random* random) noexcept nogil:
    """Draws at how many context lengths, from the longest down, an arriving customer opens a table."""
    cdef int length = ladder.longest
    while length >= 0 and opens_table(ladder.own[length], ladder.backoff[length], random):
        length -= 1
    return ladder.longest - length


cdef inline int tables_to_close(const Words* words, const Ladder* ladder, Random* random) noexcept nogil:
    cdef int length = ladder.longest
    while length >= 0 and closes_table(
        words.processes + length, words.dishes[ladder.dishes[length]].customers,
        words.dishes[ladder.dishes[length]].tables, random,
    ):
        length -= 1
    return ladder.longest - length


cdef inline void move_customer(
    Words* words, Ladder* ladder, Py_ssize_t token, int topic, int tables, int change
) noexcept nogil:
    """Seats (+1) or unseats (-1) a customer who opens or closes that many tables."""
    cdef int length, table_change
    cdef Dish* dish
    for length in range(ladder.longest, -1, -1):
        table_change = change * (ladder.longest - length < tables)
        if change > 0 and ladder.dishes[length] == ABSENT:
            ladder.dishes[length] = add_dish(words, menu_at(words, token, length), topic)
        dish = words.dishes + ladder.dishes[length]
        dish.customers += change
        dish.tables += table_change
        assert (dish.customers > 0) <= dish.tables <= dish.customers
        words.entries[ladder.dishes[length]] = make_entry(<float> mass_of(words, ladder.dishes[length], length), topic)
        # Followers that outlast the dish's customers are other shards', in rare dishes that were not shared.
        if change < 0 and (dish.customers | dish.followers) == 0:
            drop_dish(words, menu_at(words, token, length), ladder.dishes[length])
            ladder.dishes[length] = ABSENT
        if length == 0:
            change_totals(words, topic, change, table_change)
            return
        assert ladder.contexts[length] != ABSENT
        words.dishes[ladder.contexts[length]].followers += change
        words.dishes[ladder.contexts[length]].follower_tables += table_change
        if table_change == 0:
            return
