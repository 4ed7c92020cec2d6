"""Holds the Pitman-Yor parameters by context length, with the Stirling ratios that unseating needs."""
cimport cython

import numpy as np

from cython_ext.elementary cimport exp, expm1

LONGEST_NGRAM = MAX_ORDER


cdef void tabulate_alone(double discount, float* alone) noexcept nogil:
    # With step[t] = S(c, t - 1) / S(c, t), the recurrence
    # S(c + 1, t) = S(c, t - 1) + (c - t d) S(c, t) runs on ratios, which do not overflow.
    cdef double step[EXACT_CUSTOMERS + 1]
    cdef double growth, previous_growth
    cdef int customers, tables
    cdef float* row
    alone[0] = 1
    step[1] = 0
    for customers in range(1, EXACT_CUSTOMERS - 1):
        row = alone + (customers + 1) * customers // 2 - 1
        previous_growth = 0
        for tables in range(1, customers + 1):
            growth = step[tables] + customers - tables * discount
            row[tables] = <float> (step[tables] / growth)
            step[tables] *= previous_growth / growth
            previous_growth = growth
        row[customers + 1] = 1
        step[customers + 1] = previous_growth


cdef double share_of_lone_tables(double discount, double tables_per_customer) noexcept nogil:
    # Saddle point: table sizes are independent, tilted by x = 1 - exp(-tilt) to have the right mean.
    cdef double low = 0, high = 200, tilt, lone = 1
    for _ in range(50):
        tilt = (low + high) / 2
        lone = -expm1(-tilt) / (-expm1(-discount * tilt) / discount if discount > 0 else tilt)
        if lone * exp((1 - discount) * tilt) * tables_per_customer < 1:
            low = tilt
        else:
            high = tilt
    return lone


@cython.final
cdef class Processes:
    def __init__(self, const double[::1] discounts, const double[::1] concentrations):
        cdef float[::1] alone
        cdef double[::1] curve
        cdef double place
        cdef int length, step
        if not 1 <= discounts.shape[0] == concentrations.shape[0] <= MAX_ORDER:
            raise ValueError(f"expected 1 to {MAX_ORDER} discounts, and as many concentrations")
        self.order = discounts.shape[0]
        self.buffers = []
        for length in range(self.order):
            if not (0 <= discounts[length] < 1 and concentrations[length] > 0):
                raise ValueError("a discount lies in [0, 1), and a concentration is positive")
            alone = np.empty(EXACT_CUSTOMERS * EXACT_CUSTOMERS // 2, np.float32)
            curve = np.empty(CURVE_STEPS + 2)
            with nogil:
                tabulate_alone(discounts[length], &alone[0])
                for step in range(CURVE_STEPS + 2):
                    place = <double> step / <int> CURVE_STEPS
                    curve[step] = share_of_lone_tables(discounts[length], (place * place) * (place * place))
            self.buffers += [alone, curve]
            self.by_length[length] = Process(discounts[length], concentrations[length], &alone[0], &curve[0])

    def chance_alone(self, int length, int customers, int tables):
        if not (0 <= length < self.order and 1 <= tables <= customers):
            raise ValueError("no such context length or seating")
        return chance_alone(&self.by_length[length], customers, tables)
