"""Applies the functions of elementary.h, and gamma draws, to flat arrays in place."""
from libc.stdint cimport uint64_t

from cython_ext.elementary cimport INFINITY, exp, expm1, lgamma, log, sqrt
from cython_ext.rng cimport Random, uniform


cdef inline void apply(double (*function)(double) noexcept nogil, double[::1] values) noexcept:
    cdef Py_ssize_t index
    with nogil:
        for index in range(values.shape[0]):
            values[index] = function(values[index])


def take_log(double[::1] values):
    apply(log, values)


def take_exp(double[::1] values):
    apply(exp, values)


def take_expm1(double[::1] values):
    apply(expm1, values)


def take_lgamma(double[::1] values):
    apply(lgamma, values)


cdef double normal(Random* random) noexcept nogil:
    """Follows Marsaglia's polar method."""
    cdef double across, up, square
    while True:
        across = 2 * uniform(random) - 1
        up = 2 * uniform(random) - 1
        square = across * across + up * up
        if 0 < square < 1:
            return across * sqrt(-2 * log(square) / square)


cdef double gamma(double shape, Random* random) noexcept nogil:
    """Follows Marsaglia and Tsang's (2000) method."""
    cdef double deviate, root, cube, scale = 1
    if shape < 1:
        scale = exp(log(uniform(random)) / shape)
        shape += 1
    shape -= 1.0 / 3
    while True:
        deviate = normal(random)
        root = 1 + deviate / sqrt(9 * shape)
        cube = root * root * root
        if cube > 0 and log(uniform(random)) < deviate * deviate / 2 + shape * (1 - cube + log(cube)):
            return scale * shape * cube


def take_gamma_draws(double[::1] shapes, uint64_t seed):
    cdef Random random = Random(seed)
    cdef Py_ssize_t index
    for index in range(shapes.shape[0]):
        if not 0 <= shapes[index] < INFINITY:
            raise ValueError("a gamma distribution's shape is finite, and not negative")
        shapes[index] = gamma(shapes[index], &random)
