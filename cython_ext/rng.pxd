# SplitMix64. The state is explicit, so a rerun task draws the same numbers.
from libc.stdint cimport int64_t, uint64_t


cdef struct Random:
    uint64_t state


cdef inline uint64_t random_bits(Random* random) noexcept nogil:
    random.state += 0x9E3779B97F4A7C15ULL
    cdef uint64_t bits = random.state
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline double uniform(Random* random) noexcept nogil:
    """Draws from [0, 1)."""
    return <double> <int64_t> (random_bits(random) >> 11) * (1.0 / 9007199254740992.0)
