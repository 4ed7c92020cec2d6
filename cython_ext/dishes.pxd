# The word model as one shard sees it: for each of the shard's n-grams, the topics that serve it.
cimport cython
from libc.stdint cimport int32_t

from cython_ext.restaurant cimport (
    MAX_ORDER, Process, Processes, backoff_mass, closes_table, opens_table, own_mass
)
from cython_ext.rng cimport Random


cdef struct Dish:
    # An n-gram in one topic. A context always is a dish too, so its totals live here.
    int32_t topic
    int32_t customers  # c
    int32_t tables  # t
    int32_t followers  # customers with this n-gram as their context
    int32_t follower_tables


cdef struct Menu:
    int32_t start  # in Words.dishes; room for every topic it may gain is reserved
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
    TopicTotals* totals  # [topic]
    Dish absent  # all zero; stands for a dish that is not served


cdef struct Chain:
    # What one token's word depends on in one topic, by context length.
    int longest
    Dish* dishes[MAX_ORDER]
    Dish* contexts[MAX_ORDER]
    double own[MAX_ORDER]  # the weight of joining a table
    double backoff[MAX_ORDER]  # the weight of opening one


@cython.final
cdef class Dishes:
    cdef Words words
    cdef readonly Py_ssize_t tokens, topics, unigrams
    cdef Processes processes
    cdef object grams, base, menus, dishes, totals


cdef inline int32_t gram_at(const Words* words, Py_ssize_t token, int length) noexcept nogil:
    return words.grams[token * words.order + length]


cdef inline Menu* menu_at(const Words* words, Py_ssize_t token, int length) noexcept nogil:
    return words.menus + gram_at(words, token, length)


cdef inline Dish* find_dish(Words* words, const Menu* menu, int topic) noexcept nogil:
    cdef Dish* dish = words.dishes + menu.start
    cdef Dish* end = dish + menu.length
    while dish != end:
        if dish.topic == topic:
            return dish
        dish += 1
    return &words.absent


cdef inline void change_totals(Words* words, int topic, int customers, int tables) noexcept nogil:
    cdef TopicTotals* totals = words.totals + topic
    totals.customers += customers
    totals.tables += tables
    totals.inverse = 1 / (totals.customers + words.processes[0].concentration)
    totals.backoff = backoff_mass(words.processes, totals.tables) * totals.inverse


cdef inline void find_chain(Words* words, Chain* chain, Py_ssize_t token, int longest, int topic) noexcept nogil:
    cdef int length
    chain.longest = longest
    chain.dishes[0] = find_dish(words, menu_at(words, token, 0), topic)
    for length in range(1, longest + 1):
        chain.dishes[length] = find_dish(words, menu_at(words, token, length), topic)
        chain.contexts[length] = find_dish(words, menu_at(words, token - 1, length - 1), topic)


cdef inline double predict(const Words* words, Chain* chain, Py_ssize_t token, int topic) noexcept nogil:
    """The word's probability (docs/models.md, "Word model"); leaves the seating weights in the chain."""
    cdef const TopicTotals* totals = words.totals + topic
    cdef const Process* process = words.processes
    cdef int length
    chain.own[0] = own_mass(process, chain.dishes[0].customers, chain.dishes[0].tables) * totals.inverse
    chain.backoff[0] = totals.backoff * words.base[gram_at(words, token, 0)]
    cdef double probability = chain.own[0] + chain.backoff[0]
    for length in range(1, chain.longest + 1):
        process += 1
        chain.own[length] = own_mass(process, chain.dishes[length].customers, chain.dishes[length].tables)
        chain.backoff[length] = backoff_mass(process, chain.contexts[length].follower_tables) * probability
        probability = (chain.own[length] + chain.backoff[length]) / (
            chain.contexts[length].followers + process.concentration
        )
    return probability


cdef inline int tables_to_open(const Chain* chain, Random* random) noexcept nogil:
    """At how many context lengths, from the longest down, an arriving customer opens a table."""
    cdef int length = chain.longest
    while length >= 0 and opens_table(chain.own[length], chain.backoff[length], random):
        length -= 1
    return chain.longest - length


cdef inline int tables_to_close(const Words* words, const Chain* chain, Random* random) noexcept nogil:
    cdef int length = chain.longest
    while length >= 0 and closes_table(
        words.processes + length, chain.dishes[length].customers, chain.dishes[length].tables, random
    ):
        length -= 1
    return chain.longest - length


cdef inline void move_customer(
    Words* words, Chain* chain, Py_ssize_t token, int topic, int tables, int change
) noexcept nogil:
    """Seats (+1) or unseats (-1) a customer who opens or closes that many tables."""
    cdef int length, table_change
    cdef Menu* menu
    cdef Dish* dish
    for length in range(chain.longest, -1, -1):
        table_change = change if chain.longest - length < tables else 0
        dish = chain.dishes[length]
        if dish == &words.absent:
            menu = menu_at(words, token, length)
            assert menu.start + menu.length < menu[1].start
            dish = words.dishes + menu.start + menu.length
            dish[0] = Dish(topic, 0, 0, 0, 0)
            menu.length += 1
        dish.customers += change
        dish.tables += table_change
        assert (dish.customers > 0) <= dish.tables <= dish.customers
        if dish.customers == 0:
            assert dish.followers == 0
            menu = menu_at(words, token, length)
            menu.length -= 1
            dish[0] = words.dishes[menu.start + menu.length]
            chain.dishes[length] = &words.absent
        if length == 0:
            change_totals(words, topic, change, table_change)
        else:
            assert chain.contexts[length] != &words.absent
            chain.contexts[length].followers += change
            chain.contexts[length].follower_tables += table_change
        if table_change == 0:
            return
