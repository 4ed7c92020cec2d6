# Proposes topics for a whole run, by forward filtering and backward sampling (docs/models.md, "Sampling").
#
# A word either draws a topic afresh or carries on with the last one. The first is rank one and the second
# is sparse, so a word costs time in proportion to the topics that serve it, not to all topics.
from libc.stdint cimport int32_t, uint8_t

from cython_ext.dishes cimport Chain, Dish, Menu, Words, find_chain, gram_at, menu_at, predict
from cython_ext.mix cimport Mix, Node, draw_by_smoothing, smoothing_weight, weight
from cython_ext.restaurant cimport own_mass
from cython_ext.rng cimport Random, uniform

cdef enum:
    MAX_RUN = 16


cdef struct Slot:
    # One topic at one word. Zero where the topic has no dish.
    double fresh  # weight * the word's own mass
    double carry  # the factor for carrying on, beyond Word.carry_any
    double explained  # 1 - the backoff weight of the word as a context


cdef struct Word:
    const Dish* dishes  # its unigram menu
    int served
    Slot* slots  # [topic]
    double* running  # [dish]: running sum of Slot.fresh
    double sparse  # the sum of Slot.fresh
    double base
    double fresh_factor  # the chance of drawing afresh, over Mix.total
    double carry_any  # a factor for carrying on that every topic gets
    double before  # forward mass of the words before
    double mass  # forward mass with this word
    int carriers  # topics with a Slot.carry
    int32_t* carrier_topics
    double* carrier_running  # running sum of forward mass * Slot.carry


cdef inline double weigh_dishes(const Words* words, const Mix* mix, Word* word, Py_ssize_t token, bint scatter) noexcept nogil:
    """The sum over topics of weight * the word's probability without context."""
    cdef const Menu* menu = menu_at(words, token, 0)
    cdef const Dish* dish = words.dishes + menu.start
    cdef const Node* nodes = mix.nodes
    cdef const Node* node
    cdef double* running = word.running
    cdef double value, total = 0, discount = words.processes[0].discount
    cdef int place
    word.dishes, word.served = dish, menu.length
    for place in range(word.served):
        node = nodes + dish.topic
        value = (dish.customers - discount * dish.tables) * node.word_factor * nodes[node.parent].scale
        if scatter:
            word.slots[dish.topic].fresh = value
        total += value
        running[place] = total
        dish += 1
    word.sparse = total
    word.base = words.base[gram_at(words, token, 0)]
    return total + word.base * smoothing_weight(mix)


cdef inline int first_above(const double* running, double target) noexcept nogil:
    cdef int place = 0
    while running[place] <= target:
        place += 1
    return place


cdef inline int draw_fresh(const Mix* mix, const Word* word, Random* random) noexcept nogil:
    cdef double target = uniform(random) * (word.sparse + word.base * smoothing_weight(mix))
    if target < word.sparse:
        return word.dishes[first_above(word.running, target)].topic
    return draw_by_smoothing(mix, random)


cdef inline double fresh_weight(const Mix* mix, const Word* word, int topic) noexcept nogil:
    return word.fresh_factor * (word.slots[topic].fresh + word.base * weight(mix, topic) * mix.totals[topic].backoff)


cdef inline double carry_weight(const Word* word, int topic) noexcept nogil:
    return word.carry_any + word.slots[topic].carry


cdef inline double forward_mass(const Mix* mix, const Word* run, int place, int topic) noexcept nogil:
    """The mass of all paths on which the word at `place` has the topic."""
    cdef double smoothing = weight(mix, topic) * mix.totals[topic].backoff
    cdef double mass = 0
    cdef const Word* word = run
    while word <= run + place:
        mass = mass * carry_weight(word, topic) + word.before * word.fresh_factor * (
            word.slots[topic].fresh + word.base * smoothing
        )
        word += 1
    return mass


cdef inline void add_carrier(const Mix* mix, Word* run, int place, int topic, double carry) noexcept nogil:
    cdef Word* word = run + place
    cdef double so_far = word.carrier_running[word.carriers - 1] if word.carriers else 0
    word.slots[topic].carry += carry
    word.carrier_topics[word.carriers] = topic
    word.carrier_running[word.carriers] = so_far + carry * forward_mass(mix, run, place - 1, topic)
    word.carriers += 1


cdef inline void carry_unseen_pairs(const Words* words, const Mix* mix, Word* run, int place, double link) noexcept nogil:
    """With a switch, a phrase can go on through the backoff alone."""
    cdef Word* word = run + place
    cdef Word* previous = word - 1
    cdef const Dish* dish
    cdef int index
    for index in range(previous.served):
        dish = previous.dishes + index
        if dish.followers:
            previous.slots[dish.topic].explained = own_mass(words.processes + 1, dish.followers, dish.follower_tables) / (
                dish.followers + words.processes[1].concentration
            )
    for index in range(word.served):
        dish = word.dishes + index
        add_carrier(
            mix, run, place, dish.topic,
            link * (1 - previous.slots[dish.topic].explained) * mix.totals[dish.topic].inverse
            * own_mass(words.processes, dish.customers, dish.tables),
        )
    word.carry_any = link * word.base * smoothing_weight(mix) / mix.total


cdef inline void carry_seen_pairs(
    Words* words, const Mix* mix, Word* run, int place, Py_ssize_t token, double link, bint switched
) noexcept nogil:
    """Adds what a topic's context gives beyond the weights so far, taking the context to be as long as it can."""
    cdef Word* word = run + place
    cdef const Menu* menu = menu_at(words, token, 1)
    cdef Chain chain
    cdef int index, topic
    cdef double extra
    for index in range(menu.length):
        topic = words.dishes[menu.start + index].topic
        find_chain(words, &chain, token, min(place, words.order - 1), topic)
        while chain.dishes[chain.longest] == &words.absent:
            chain.longest -= 1
        extra = predict(words, &chain, token, topic)
        if switched:
            extra = extra * link - carry_weight(word, topic)
        else:
            # The word before will have raised the topic's weight, by about a half.
            extra = extra * (weight(mix, topic) + 0.5) / mix.total - fresh_weight(mix, word, topic)
        if extra > 0:
            add_carrier(mix, run, place, topic, extra)


cdef inline void filter_word(
    Words* words, const Mix* mix, Word* run, int place, Py_ssize_t token, double link, bint switched
) noexcept nogil:
    """`link` is the switch's chance of carrying on, and 0 without a switch."""
    cdef Word* word = run + place
    word.before = run[place - 1].mass if place else 1
    word.fresh_factor = (1 - link) / mix.total
    word.carriers = 0
    word.carry_any = 0
    cdef double fresh = weigh_dishes(words, mix, word, token, True) * word.fresh_factor
    if place:
        if switched:
            carry_unseen_pairs(words, mix, run, place, link)
        carry_seen_pairs(words, mix, run, place, token, link, switched)
    word.mass = word.before * (fresh + word.carry_any)
    if word.carriers:
        word.mass += word.carrier_running[word.carriers - 1]


cdef inline void draw_run(
    const Mix* mix, const Word* run, int length, int32_t* topics, uint8_t* links, Random* random
) noexcept nogil:
    cdef int place = length - 1, end = length, topic = -1
    cdef const Word* word
    cdef double target, carried
    # The words from `place` to `end` share a topic, which stays unknown (-1) until one of them fixes it.
    while place >= 0:
        word = run + place
        if topic >= 0:
            carried = forward_mass(mix, run, place - 1, topic) * carry_weight(word, topic) if place else 0
            links[place] = carried > 0 and (
                uniform(random) * (carried + word.before * fresh_weight(mix, word, topic)) < carried
            )
        else:
            carried = word.carrier_running[word.carriers - 1] if word.carriers else 0
            target = uniform(random) * word.mass
            links[place] = target < carried + word.before * word.carry_any
            if target < carried:
                topic = word.carrier_topics[first_above(word.carrier_running, target)]
            elif not links[place]:
                topic = draw_fresh(mix, word, random)
        if not links[place]:
            while end > place:
                end -= 1
                topics[end] = topic
            topic = -1
        place -= 1


cdef inline double proposal_weight(
    const Mix* mix, const Word* run, int length, const int32_t* topics, const uint8_t* links, bint switched
) noexcept nogil:
    cdef double product = 1, factor
    cdef int place
    for place in range(length):
        factor = carry_weight(run + place, topics[place]) if links[place] else 0
        # Without a switch, a fresh draw of the same topic is the same state as carrying on.
        if not (switched and links[place]):
            factor += fresh_weight(mix, run + place, topics[place])
        product *= factor
    return product


cdef inline void forget(Word* run, int length) noexcept nogil:
    """Zeroes the slots. Call it before any menu changes."""
    cdef Word* word = run
    cdef int index
    while word < run + length:
        for index in range(word.served):
            word.slots[word.dishes[index].topic] = Slot(0, 0, 0)
        word += 1
