# Proposes a topic for a piece, or that it join the phrase before it (docs/models.md, "Sampling").
#
# The piece stays in the counts, and its own share is taken off by estimate. Most proposals are to stay, and
# then nothing is written. Nothing here has to be exact: the Metropolis-Hastings step sees to that.
from libc.stdint cimport int32_t

from cython_ext.dishes cimport (
    ABSENT, LANES, Ladder, Dish, Entry, Menu, Words, find_ladder, find_dish, find_dish_at, gram_at, menu_at, prefetch,
    rough_mass, topic_of, weigh_menu,
)
from cython_ext.mix cimport draw_by_smoothing, share_without, smoothing_weight, weight
from cython_ext.restaurant cimport Process, backoff_mass
from cython_ext.rng cimport uniform
from cython_ext.state cimport Piece, State, context_length, is_switched
from cython_ext.switches cimport Switch, predict_buddy, switch_after


cdef struct Choice:
    int topic
    bint link
    int32_t seat  # a guess at the first word's unigram dish


cdef struct Offer:
    # What the topics of one menu weigh, apart from the hidden ones.
    const Menu* menu
    double total
    float lanes[LANES]


cdef struct Proposal:
    Choice present
    double link  # the weight of joining the phrase before
    double own  # of the present topic, afresh
    Offer word, pair  # of other topics that serve the piece's first word, or its first two
    double unseen  # a guess at the second word's probability where the pair is new; scales `word`
    double base  # times `unseen`
    double total
    # The present topic, and the neighbours' if taking one would make a link. Their factors are set to zero.
    int hidden[3]
    float factors[3]


cdef inline double less(double mass, double removed) noexcept nogil:
    return (mass - removed + abs(mass - removed)) / 2  # at least 0, without a branch


cdef inline double served_mass(const Words* words, const Menu* menu, int topic) noexcept nogil:
    return rough_mass(words.entries[find_dish(words, menu, topic)])


cdef inline double guess_linked(const State* state, Py_ssize_t token, int longest, int topic, double* removed) noexcept nogil:
    """Does as `predict` without `removed` customers, and leaves there how many of them reach the empty context."""
    cdef const Words* words = &state.words
    cdef Ladder ladder
    cdef const Process* process
    cdef const Dish* context
    cdef double probability = 0, share = 1, closed, mass
    cdef int length
    find_ladder(words, &ladder, token, longest, topic, state.seats)
    for length in range(longest, 0, -1):
        process, context = words.processes + length, words.dishes + ladder.contexts[length]
        mass = rough_mass(words.entries[ladder.dishes[length]])
        closed = removed[0] * (mass < 1.01)
        share /= context.followers - removed[0] + process.concentration
        probability += share * less(mass, removed[0])
        share *= backoff_mass(process, context.follower_tables - closed)
        removed[0] = closed
    return probability + share * (
        less(rough_mass(words.entries[ladder.dishes[0]]), removed[0]) * words.totals[topic].inverse
        + words.totals[topic].backoff * words.base[gram_at(words, token, 0)]
    )


cdef inline double weigh_link(const State* state, const Piece* piece, const Proposal* proposal, double* removed) noexcept nogil:
    cdef const Words* words = &state.words
    cdef Py_ssize_t first = piece.first
    cdef int previous = state.topics[first - 1]
    cdef bint linked = proposal.present.link
    cdef double own = removed[0], chance
    cdef Switch switch
    if is_switched(state):
        switch = switch_after(&state.kind, &state.switches, words, first - 1, previous)
        chance = state.mix.total * (switch.went_on - own) / (switch.ended - (1 - own))
    elif piece.precedes and state.topics[first + piece.length] == previous:
        return 0
    else:
        chance = weight(&state.mix, previous) * share_without(&state.mix, previous, linked * piece.length)
    if state.kind.shared_bigrams:
        removed[0] = 0
        return chance * predict_buddy(&state.switches, words, first, own)
    if piece.length > 1:
        chance *= proposal.unseen + less(served_mass(words, proposal.pair.menu, previous), own) / (
            served_mass(words, proposal.word.menu, previous) + 0.5
        )
    return chance * guess_linked(state, first, min(context_length(state, first - 1) + 1, words.order - 1), previous, removed)


cdef inline void weigh_offer(const State* state, Offer* offer) noexcept nogil:
    offer.total = weigh_menu(
        state.words.entries + offer.menu.start, offer.menu.length, state.mix.factors, offer.lanes
    )


cdef inline void weigh(State* state, const Piece* piece, Proposal* proposal) noexcept nogil:
    """Call `reveal` before the counts change."""
    cdef const Words* words = &state.words
    cdef Py_ssize_t first = piece.first
    cdef int topic = state.topics[first], spare = state.mix.topics
    cdef bint linked = state.links[first], paired = piece.length > 1 and not state.kind.shared_bigrams
    cdef double removed = 1, mass = 0
    cdef float* factors = state.mix.factors
    proposal.word.menu = menu_at(words, first, 0)
    state.seats[first] = find_dish_at(words, proposal.word.menu, topic, state.seats[first])
    proposal.present = Choice(topic, linked, state.seats[first])
    proposal.pair.menu = NULL
    proposal.pair.total = proposal.link = 0
    proposal.unseen = 1
    if paired:
        proposal.pair.menu = menu_at(words, first + 1, 1)
        proposal.unseen = max(words.base[gram_at(words, first + 1, 0)], 5e-4)
        mass = less(served_mass(words, proposal.pair.menu, topic), removed)
    if piece.follows:
        removed *= linked
        proposal.link = weigh_link(state, piece, proposal, &removed)
        removed += 1 - linked
    mass += proposal.unseen * less(rough_mass(words.entries[proposal.present.seat]), removed)

    if not is_switched(state):
        hide(factors, proposal, 1, state.topics[first - 1] if piece.follows else spare)
        hide(factors, proposal, 2, state.topics[first + piece.length] if piece.precedes else spare)
    hide(factors, proposal, 0, topic)
    proposal.own = mass * proposal.factors[0] * share_without(
        &state.mix, topic, 1 - linked if is_switched(state) else piece.length
    )
    weigh_offer(state, &proposal.word)
    proposal.word.total *= proposal.unseen
    if paired:
        weigh_offer(state, &proposal.pair)
    proposal.base = proposal.unseen * words.base[gram_at(words, first, 0)]
    proposal.total = proposal.word.total + (
        proposal.link + proposal.own + proposal.pair.total + proposal.base * smoothing_weight(&state.mix)
    )


cdef inline void hide(float* factors, Proposal* proposal, int slot, int topic) noexcept nogil:
    proposal.hidden[slot], proposal.factors[slot] = topic, factors[topic]
    factors[topic] = 0


cdef inline void reveal(State* state, const Proposal* proposal) noexcept nogil:
    state.mix.factors[proposal.hidden[0]] = proposal.factors[0]
    if not is_switched(state):
        state.mix.factors[proposal.hidden[2]] = proposal.factors[2]
        state.mix.factors[proposal.hidden[1]] = proposal.factors[1]


cdef inline Choice draw_offered(const State* state, const Offer* offer, float target, Choice otherwise) noexcept nogil:
    """Picks a lane, and walks along it. Only rounding can lead past its end."""
    cdef float[LANES] before = [0, offer.lanes[0], offer.lanes[0] + offer.lanes[1], 0]
    before[3] = before[2] + offer.lanes[2]
    cdef int lane = (target >= before[1]) + (target >= before[2]) + (target >= before[3])
    cdef int32_t dish = offer.menu.start + lane, end = offer.menu.start + offer.menu.length
    cdef Entry entry
    target -= before[lane]
    while dish < end:
        entry = state.words.entries[dish]
        target -= rough_mass(entry) * state.mix.factors[topic_of(entry)]
        if target < 0:
            return Choice(topic_of(entry), False, dish)
        dish += LANES
    return otherwise


cdef inline Choice draw_other(State* state, const Piece* piece, const Proposal* proposal, double target) noexcept nogil:
    """`target` is uniform over the total, less the present choice's own part. That can still come up."""
    cdef Choice present = proposal.present
    cdef double other = proposal.own if present.link else proposal.link
    if target < other:
        return Choice(present.topic if present.link else state.topics[piece.first - 1], not present.link, present.seat)
    target -= other
    if target < proposal.word.total:
        return draw_offered(state, &proposal.word, <float> (target / proposal.unseen), present)
    target -= proposal.word.total
    if target < proposal.pair.total:
        return draw_offered(state, &proposal.pair, <float> target, present)
    return Choice(draw_by_smoothing(&state.mix, &state.random), False, ABSENT)


cdef inline bint is_barred(const State* state, const Proposal* proposal, Choice choice) noexcept nogil:
    """Without a switch, a fresh draw of a neighbour's topic would be a link."""
    return not is_switched(state) and not choice.link and choice.topic in (proposal.hidden[1], proposal.hidden[2])


cdef inline double chance_of(const State* state, const Proposal* proposal, Choice choice) noexcept nogil:
    cdef const Words* words = &state.words
    cdef int topic = choice.topic
    cdef double mass
    if choice.link:
        return proposal.link / proposal.total
    cdef int32_t dish = find_dish_at(words, proposal.word.menu, topic, choice.seat)
    prefetch(words.dishes + dish)
    mass = proposal.unseen * rough_mass(words.entries[dish])
    if proposal.pair.menu != NULL:
        mass += served_mass(words, proposal.pair.menu, topic)
    return (
        (proposal.own if topic == proposal.present.topic else mass * state.mix.factors[topic])
        + proposal.base * weight(&state.mix, topic) * words.totals[topic].backoff
    ) / proposal.total
