# Sums and maxima over a run's states, (context length, listed topic), four topics at a time.
#
# A token has `order + 1` rows, each with a float for each listed topic:
#   row 0           the word's probability, when it opens a phrase
#   rows 1 to top   when it goes on from that many words; with a switch, times the chance of going on
#   row `order`     with a switch, the chance that the phrase before has ended
from libc.stdint cimport int32_t, uint8_t

from cython_ext.lanes cimport Lanes, at_most, spread, sum_lanes
from cython_ext.rng cimport Random, uniform

cdef enum:
    MAX_RUN = 16


cdef struct Trellis:
    bint switched
    int order
    int width  # of a row, in Lanes
    int length  # of the run
    Lanes* rows  # [place]
    Lanes* mixes  # [place]: a row with the chance of each topic
    int mix_step  # the width if each token has its own mix, and 0 if they share one
    Lanes* forward  # [place, context length]
    Lanes* backward  # [2, context length]
    float totals[MAX_RUN]  # [place]: the word's probability, given those before it


cdef inline int token_size(const Trellis* trellis) noexcept nogil:
    return (trellis.order + 1) * trellis.width


cdef inline void go_forward(Trellis* trellis) noexcept nogil:
    cdef const Lanes* rows = trellis.rows
    cdef int width = trellis.width, top = trellis.order - 1, place, lane, context, longest
    cdef const Lanes* mix = trellis.mixes
    cdef Lanes* here = trellis.forward
    cdef const Lanes* before
    cdef Lanes total = spread(0), ended, same, scale, arriving
    for lane in range(width):
        here[lane] = mix[lane] * rows[lane]
        total += here[lane]
    trellis.totals[0] = sum_lanes(total)
    for place in range(1, trellis.length):
        before, here = here, here + trellis.order * width
        rows += token_size(trellis)
        mix += trellis.mix_step
        scale, total, ended = spread(1 / trellis.totals[place - 1]), spread(0), spread(0)
        longest = min(place - 1, top)
        for lane in range(width):
            same = spread(0)
            for context in range(1, min(place, top) + 1):
                arriving = before[(context - 1) * width + lane]
                if context == longest == top:
                    arriving += before[top * width + lane]
                arriving *= scale
                same += arriving
                arriving *= rows[context * width + lane]
                if not trellis.switched:
                    arriving *= mix[lane]
                here[context * width + lane] = arriving
                total += arriving
            here[lane] = mix[lane] * rows[lane]
            if trellis.switched:
                ended += same * rows[trellis.order * width + lane]
            else:
                # A fresh word has another topic than the one before. The excess is for rounding.
                here[lane] *= spread(1.000001) - same
        ended = spread(sum_lanes(ended) if trellis.switched else 1)
        for lane in range(width):
            here[lane] *= ended
            total += here[lane]
        trellis.totals[place] = sum_lanes(total)


cdef inline void go_back(Trellis* trellis, Lanes* draws) noexcept nogil:
    """After `go_forward`, adds the run's expected draws."""
    cdef int width = trellis.width, top = trellis.order - 1, place, lane, context, following
    cdef Lanes* after = trellis.backward
    cdef Lanes* earlier = after + trellis.order * width
    cdef const Lanes* here
    cdef const Lanes* mix
    cdef const Lanes* own
    cdef Lanes scale, drawn, fresh, ending, going
    for lane in range((min(trellis.length - 1, top) + 1) * width):
        after[lane] = spread(1)
    for place in range(trellis.length - 1, -1, -1):
        here, own = trellis.forward + place * trellis.order * width, trellis.rows + place * token_size(trellis)
        mix = trellis.mixes + place * trellis.mix_step
        scale, fresh = spread(1 / trellis.totals[place]), spread(0)
        for lane in range(width):
            drawn = here[lane] * after[lane]
            if not trellis.switched:
                for context in range(1, min(place, top) + 1):
                    drawn += here[context * width + lane] * after[context * width + lane]
            draws[lane] += drawn * scale
            after[lane] *= mix[lane] * own[lane] * scale
            fresh += after[lane]
        if not place:
            return
        fresh = spread(sum_lanes(fresh))
        for lane in range(width):
            if trellis.switched:
                ending, going = fresh * own[trellis.order * width + lane], scale
            else:
                ending, going = fresh - after[lane], scale * mix[lane]
            for context in range(min(place - 1, top) + 1):
                following = min(context + 1, top) * width + lane
                # In a column with no chance, this could grow to infinity, and zero times that is no number.
                earlier[context * width + lane] = at_most(ending + going * own[following] * after[following], 1e25)
        after, earlier = earlier, after


cdef struct Pick:
    float weight
    int context
    int topic


cdef inline Pick pick_state(const Trellis* trellis, int place, int barred, Random* random, bint goes_on) noexcept nogil:
    """Draws a state that ends a phrase there, or without `random` takes the heaviest.

    Without a switch, it must not have the topic that the next phrase opens with, which is `barred`.
    With `goes_on`, the switch after it goes on instead.
    """
    cdef int size = 4 * trellis.width, context, topic
    cdef const float* weights = <float*> (trellis.forward + place * trellis.order * trellis.width)
    cdef const float* endings = NULL
    cdef Pick found = Pick(0, 0, 0)
    cdef float weight, total = 0
    if trellis.switched and place + 1 < trellis.length:
        endings, barred = <float*> (trellis.rows + (place + 2) * token_size(trellis) - trellis.width), -1
    for context in range(min(place + 1, trellis.order)):
        for topic in range(size):
            weight = weights[context * size + topic]
            if endings != NULL:
                weight *= 1 - endings[topic] if goes_on else endings[topic]
            if random != NULL and topic != barred:
                total += weight
                if uniform(random) * total < weight:
                    found = Pick(weight, context, topic)
            elif weight > found.weight and topic != barred:
                found = Pick(weight, context, topic)
    return found


cdef inline void find_best(Trellis* trellis) noexcept nogil:
    """Viterbi's algorithm is `go_forward` again, with maxima for sums. The first word's weights stay."""
    cdef int size = 4 * trellis.width, top = trellis.order - 1, place, topic, context
    cdef const float* mix
    cdef const float* own
    cdef float* best = <float*> trellis.forward
    cdef float* before
    cdef Pick leader
    cdef float scale, arriving
    for place in range(1, trellis.length):
        mix, own = <float*> (trellis.mixes + place * trellis.mix_step), <float*> (trellis.rows + place * token_size(trellis))
        before, best = best, best + trellis.order * size
        leader = pick_state(trellis, place - 1, -1, NULL, False)
        scale = 1 / leader.weight
        for topic in range(size):
            best[topic] = mix[topic] * own[topic]
        if not trellis.switched:
            best[leader.topic] *= pick_state(trellis, place - 1, leader.topic, NULL, False).weight * scale
        for context in range(1, min(place, top) + 1):
            for topic in range(size):
                arriving = before[(context - 1) * size + topic]
                if context == top < place:
                    arriving = max(arriving, before[top * size + topic])
                arriving *= scale * own[context * size + topic]
                best[context * size + topic] = arriving if trellis.switched else arriving * mix[topic]


cdef inline void trace_back(const Trellis* trellis, Random* random, int32_t* columns, uint8_t* links) noexcept nogil:
    """Draws the run's states after `go_forward`, or without `random` takes the best ones after `find_best`."""
    cdef int size = 4 * trellis.width, top = trellis.order - 1, place
    cdef const float* before
    cdef float shorter, full
    cdef Pick state = pick_state(trellis, trellis.length - 1, -1, random, False)
    for place in range(trellis.length - 1, 0, -1):
        columns[place], links[place] = state.topic, state.context > 0
        if state.context == 0:
            state = pick_state(trellis, place - 1, state.topic, random, False)
        elif state.context < top or place == top:
            state.context -= 1
        else:  # the word before may have had the full context too
            before = <float*> trellis.forward + (place - 1) * trellis.order * size + state.topic
            shorter, full = before[(top - 1) * size], before[top * size]
            state.context -= full <= shorter if random == NULL else uniform(random) * (full + shorter) < shorter
    columns[0] = state.topic
