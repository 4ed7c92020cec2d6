/* The two loops over a menu. Four lanes and a fixed order of sums give the same bits on every processor.
   Both may read up to MENU_OVERRUN entries past the menu's end. */
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LANES 4
#define MENU_OVERRUN 8

typedef float float_lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t int_lanes __attribute__((vector_size(4 * LANES)));

static inline float_lanes weigh_lanes(const uint16_t *topics, const float *masses, const float *factors) {
    float_lanes mass, factor = {factors[topics[0]], factors[topics[1]], factors[topics[2]], factors[topics[3]]};
    memcpy(&mass, masses, sizeof mass);
    return mass * factor;
}

/* The sum of mass * factors[topic]; lanes[i] gets that of entries i, i + LANES and so on. */
static inline double weigh_menu(
    const uint16_t *topics, const float *masses, int length, const float *factors, float *lanes
) {
    float_lanes sums = {0};
    int_lanes places = {0, 1, 2, 3};
    for (; length > LANES; length -= LANES, topics += LANES, masses += LANES)
        sums += weigh_lanes(topics, masses, factors);
    sums += (float_lanes)((int_lanes)weigh_lanes(topics, masses, factors) & (places < length));
    memcpy(lanes, &sums, sizeof sums);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* The topic's place, or at least `length`. */
static inline int find_topic(const uint16_t *topics, int length, int topic) {
    int place = 0;
#ifdef __SSE2__
    __m128i wanted = _mm_set1_epi16((short)topic);
    do {
        int found = _mm_movemask_epi8(_mm_cmpeq_epi16(_mm_loadu_si128((const __m128i *)(topics + place)), wanted));
        if (found)
            return place + __builtin_ctz(found) / 2;
        place += MENU_OVERRUN;
    } while (place < length);
#else
    while (place < length && topics[place] != topic)
        place++;
#endif
    return place;
}

/* Without the empty statement, GCC takes a function that only prefetches to do nothing, and drops it. */
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}
