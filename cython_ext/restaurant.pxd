# One Pitman-Yor restaurant, known by its counts alone (docs/models.md, "Seating").
cimport cython

from cython_ext.rng cimport Random, uniform

cdef extern from "<math.h>" nogil:
    double sqrt(double)

cdef enum:
    MAX_ORDER = 6  # longest n-gram
    EXACT_CUSTOMERS = 1024  # Stirling ratios are tabulated below this
    CURVE_STEPS = 1024


cdef struct Process:
    # The parameters that all contexts of one length share.
    double discount  # d
    double concentration  # gamma
    const float* alone  # S(c - 1, t - 1) / S(c, t) at c * (c - 1) / 2 + t - 1
    const double* curve  # its limit for large c, over the fourth root of (t - 1) / (c - 1)


@cython.final
cdef class Processes:
    cdef Process by_length[MAX_ORDER]
    cdef readonly int order
    cdef list buffers


cdef inline double own_mass(const Process* process, int customers, int tables) noexcept nogil:
    return customers - process.discount * tables


cdef inline double backoff_mass(const Process* process, double context_tables) noexcept nogil:
    return process.concentration + process.discount * context_tables


cdef inline double chance_alone(const Process* process, int customers, int tables) noexcept nogil:
    """Returns the probability that a given customer of a dish has a table to itself."""
    if customers < EXACT_CUSTOMERS:
        return process.alone[customers * (customers - 1) // 2 + tables - 1]
    if tables == customers:
        return 1
    cdef double share = (tables - 1.0) / (customers - 1.0)
    cdef double place = sqrt(sqrt(share)) * CURVE_STEPS
    cdef int step = <int> place
    return share * (process.curve[step] + (place - step) * (process.curve[step + 1] - process.curve[step]))


cdef inline bint closes_table(const Process* process, int customers, int tables, Random* random) noexcept nogil:
    if tables == customers:
        return True
    # At most t - 1 customers sit alone, which settles most draws without a look at the table.
    cdef double draw = uniform(random)
    return draw * customers < tables - 1 and draw < chance_alone(process, customers, tables)


cdef inline bint opens_table(double own, double backoff, Random* random) noexcept nogil:
    return own == 0 or uniform(random) * (own + backoff) < backoff
