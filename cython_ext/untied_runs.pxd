# The sums of runs.pxd for an untied model, where the word before matters only through its switch.
#
# Row 1 is without the chance of going on, which belongs to the topic before.
from libc.stdint cimport int32_t, uint8_t

from cython_ext.lanes cimport Lanes, at_most, spread, sum_lanes
from cython_ext.rng cimport Random
from cython_ext.runs cimport Pick, Trellis, pick_state, token_size


cdef inline void arrive(Trellis* trellis, int place, float ended, float went_on) noexcept nogil:
    cdef int lane, width = trellis.width
    cdef const Lanes* rows = trellis.rows + place * token_size(trellis)
    cdef const Lanes* mix = trellis.mixes + place * trellis.mix_step
    cdef Lanes* here = trellis.forward + 2 * place * width
    for lane in range(width):
        here[lane] = mix[lane] * rows[lane] * spread(ended)
        here[width + lane] = mix[lane] * rows[width + lane] * spread(went_on) if place else spread(0)


cdef inline void go_forward_untied(Trellis* trellis) noexcept nogil:
    cdef int place, lane, width = trellis.width
    cdef const Lanes* here
    cdef const Lanes* endings
    cdef Lanes both, total, ended, went_on
    arrive(trellis, 0, 1, 0)
    for place in range(trellis.length):
        here, total, ended, went_on = trellis.forward + 2 * place * width, spread(0), spread(0), spread(0)
        endings = trellis.rows + (place + 2) * token_size(trellis) - width
        for lane in range(width):
            both = here[lane] + here[width + lane]
            total += both
            if place + 1 < trellis.length:
                ended += both * endings[lane]
                went_on += both * (spread(1) - endings[lane])
        trellis.totals[place] = sum_lanes(total)
        if place + 1 < trellis.length:
            arrive(trellis, place + 1, sum_lanes(ended) / trellis.totals[place], sum_lanes(went_on) / trellis.totals[place])


cdef inline void go_back_untied(Trellis* trellis, Lanes* draws) noexcept nogil:
    cdef int place, lane, width = trellis.width
    cdef Lanes* after = trellis.backward
    cdef const Lanes* here
    cdef const Lanes* rows
    cdef Lanes scale, fresh, linked, drawn
    for lane in range(width):
        after[lane] = spread(1)
    for place in range(trellis.length - 1, -1, -1):
        here, rows = trellis.forward + 2 * place * width, trellis.rows + place * token_size(trellis)
        scale, fresh, linked = spread(1 / trellis.totals[place]), spread(0), spread(0)
        for lane in range(width):
            draws[lane] += (here[lane] + here[width + lane]) * after[lane] * scale
        if not place:
            return
        for lane in range(width):
            drawn = trellis.mixes[place * trellis.mix_step + lane] * after[lane] * scale
            fresh += drawn * rows[lane]
            linked += drawn * rows[width + lane]
        fresh, linked = spread(sum_lanes(fresh)), spread(sum_lanes(linked))
        for lane in range(width):
            after[lane] = at_most(rows[2 * width + lane] * fresh + (spread(1) - rows[2 * width + lane]) * linked, 1e25)


cdef inline void decode_untied(Trellis* trellis, Random* random, int32_t* columns, uint8_t* links) noexcept nogil:
    """After `go_forward_untied`, draws the run's states, or without `random` takes the best ones."""
    cdef int place
    cdef float ended, went_on
    cdef Pick state = Pick(0, 0, 0)
    for place in range(1, trellis.length if random == NULL else 1):
        ended = pick_state(trellis, place - 1, -1, NULL, False).weight
        went_on = pick_state(trellis, place - 1, -1, NULL, True).weight
        arrive(trellis, place, ended / (ended + went_on), went_on / (ended + went_on))
    for place in range(trellis.length - 1, -1, -1):
        state = pick_state(trellis, place, -1, random, state.context)
        columns[place], links[place] = state.topic, state.context
