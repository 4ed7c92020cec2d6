/* Logarithms and exponentials from + - * / alone, which IEEE 754 rounds in one way only. The C library
   picks its routines by the processor, and they differ in the last bit. */
#include <math.h>
#include <stdint.h>
#include <string.h>

/* The first part ends in zeros, so that its product with an exponent is exact. */
#define LN2_HIGH 0x1.62e42fefp-1
#define LN2_LOW 0x1.473de6af278edp-34

/* The knots are the numbers in [0.75, 1.5) with so many bits of fraction. One of them is 1. */
#define KNOT_BITS 7
#define KNOT_SHIFT (52 - KNOT_BITS)
#define FIRST_KNOT 0x3FE8000000000000

static struct { double inverse, log; } knots[1 << KNOT_BITS];

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Runs as a kernel is loaded. log(x) = 2 atanh((x - 1) / (x + 1)). */
__attribute__((constructor)) static void tabulate_knots(void) {
    for (uint64_t place = 0; place < 1 << KNOT_BITS; place++) {
        double knot = double_of_bits(FIRST_KNOT + (place << KNOT_SHIFT));
        double ratio = (knot - 1) / (knot + 1), tail = 0;
        for (int power = 27; power > 1; power -= 2)
            tail = (tail + 1.0 / power) * (ratio * ratio);
        knots[place].inverse = 1 / knot;
        knots[place].log = 2 * (ratio + ratio * tail);
    }
}

/* The logarithm of the nearest knot, and a Taylor series for the rest. */
static inline double portable_log(double x) {
    uint64_t bits = bits_of_double(x);
    if (__builtin_expect((bits >> 52) - 1 >= 0x7FE, 0)) {
        if (!(x > 0 && x < INFINITY))
            return x == 0 ? -INFINITY : x > 0 ? x : NAN;
        bits = bits_of_double(x * 0x1p52) - (52ULL << 52); /* a subnormal number */
    }
    uint64_t rounded = (bits + (1ULL << (KNOT_SHIFT - 1))) >> KNOT_SHIFT << KNOT_SHIFT;
    uint64_t offset = rounded - FIRST_KNOT, octave = offset >> 52 << 52;
    int place = (offset >> KNOT_SHIFT) % (1 << KNOT_BITS);
    double exponent = (int64_t)offset >> 52;
    double r = (double_of_bits(bits - octave) - double_of_bits(rounded - octave)) * knots[place].inverse;
    double r2 = r * r;
    double tail = r2 * (r * (1. / 3) - .5) + r2 * r2 * (r * .2 - .25 + r2 * (r * (1. / 7) - 1. / 6));
    return (exponent * LN2_HIGH + knots[place].log) + (exponent * LN2_LOW + r + tail);
}

/* A Taylor series, for |r| up to log(2) / 2. */
static inline double small_expm1(double r) {
    double r2 = r * r, r4 = r2 * r2;
    double low = 1. / 2 + r * (1. / 6) + r2 * (1. / 24 + r * (1. / 120));
    double middle = 1. / 720 + r * (1. / 5040) + r2 * (1. / 40320 + r * (1. / 362880));
    double high = 1. / 3628800 + r * (1. / 39916800) + r2 * (1. / 479001600 + r * (1. / 6227020800));
    return r + r2 * (low + r4 * (middle + r4 * high));
}

static inline double power_of_two(int exponent) { return double_of_bits((uint64_t)(exponent + 1023) << 52); }

static inline double portable_exp(double x) {
    if (!(fabs(x) < 750))
        return x < 0 ? 0 : x * INFINITY;
    int exponent = (int)(x * (1 / (LN2_HIGH + LN2_LOW)) + 2048.5) - 2048;
    double rest = 1 + small_expm1(x - exponent * LN2_HIGH - exponent * LN2_LOW);
    /* In two steps, since the whole power may be out of range. */
    return rest * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
}

static inline double portable_expm1(double x) {
    return fabs(x) < LN2_HIGH / 2 ? small_expm1(x) : portable_exp(x) - 1;
}

/* Of a finite x that is not negative. Stirling's series, after stepping up to where it is accurate. */
static inline double portable_lgamma(double x) {
    if (x < 0)
        return NAN;
    if (x == 1 || x == 2)
        return 0;
    double steps = 1;
    for (; x < 10; x++)
        steps *= x;
    double r = 1 / x, r2 = r * r;
    double high = 1. / 1188 - r2 * (691. / 360360 - r2 * (1. / 156));
    double series = r * (1. / 12 - r2 * (1. / 360 - r2 * (1. / 1260 - r2 * (1. / 1680 - r2 * high))));
    double half_log_two_pi = 0.91893853320467274178;
    double stepped = (x - .5) * portable_log(x) - x + (half_log_two_pi + series);
    return steps == 1 ? stepped : stepped - portable_log(steps);
}
