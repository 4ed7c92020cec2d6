/* The two loops over a menu. Four lanes and a fixed order of sums give the same bits on every processor.
   Both may read up to MENU_OVERRUN entries past the menu's end. */
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define LANES 4
#define MENU_OVERRUN 8

/* A dish's mass as a float, with its topic in place of the low 16 bits. That is within 1% of the mass,
   which is enough for a proposal, and a cache line holds 16 dishes. */
typedef uint32_t Entry;

static inline Entry make_entry(float mass, int topic) {
    Entry bits;
    memcpy(&bits, &mass, sizeof bits);
    return (bits & 0xFFFF0000u) | (Entry)topic;
}

static inline int topic_of(Entry entry) { return entry & 0xFFFF; }

static inline float rough_mass(Entry entry) {
    float mass;
    memcpy(&mass, &entry, sizeof mass);
    return mass;
}

/* Rounds to eight steps from one power of two to the next, which is within 6%. */
static inline float coarse(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return rough_mass((bits + (1u << 19)) & (~0u << 20));
}

typedef float float_lanes __attribute__((vector_size(4 * LANES)));
typedef int32_t int_lanes __attribute__((vector_size(4 * LANES)));

static inline float_lanes factors_of(const Entry *entries, const float *factors) {
    return (float_lanes){
        factors[topic_of(entries[0])], factors[topic_of(entries[1])],
        factors[topic_of(entries[2])], factors[topic_of(entries[3])],
    };
}

static inline float_lanes weights_of(const Entry *entries, const float *factors) {
    float_lanes masses;
    memcpy(&masses, entries, sizeof masses);
    return masses * factors_of(entries, factors);
}

/* The sum of mass * factors[topic]; lanes[i] gets that of entries i, i + LANES and so on. */
static inline double weigh_menu(const Entry *entries, int length, const float *factors, float *lanes) {
    float_lanes sums = {0};
    int_lanes last, places = {0, 1, 2, 3};
    for (; length > 4 * LANES; length -= 4 * LANES, entries += 4 * LANES)
        sums += (weights_of(entries, factors) + weights_of(entries + LANES, factors))
              + (weights_of(entries + 2 * LANES, factors) + weights_of(entries + 3 * LANES, factors));
    for (; length > LANES; length -= LANES, entries += LANES)
        sums += weights_of(entries, factors);
    memcpy(&last, entries, sizeof last);
    sums += (float_lanes)(last & (places < length)) * factors_of(entries, factors);
    memcpy(lanes, &sums, sizeof sums);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* The topic's place, or at least `length`. */
static inline int find_topic(const Entry *entries, int length, int topic) {
    int place = 0;
#ifdef __SSE2__
    __m128i wanted = _mm_set1_epi16((short)topic);
    do {
        const __m128i *next = (const __m128i *)(entries + place);
        int found = 0x5555 & _mm_movemask_epi8(_mm_packs_epi16(
            _mm_cmpeq_epi16(_mm_loadu_si128(next), wanted), _mm_cmpeq_epi16(_mm_loadu_si128(next + 1), wanted)
        ));
        if (found)
            return place + __builtin_ctz(found) / 2;
        place += MENU_OVERRUN;
    } while (place < length);
#else
    while (place < length && topic_of(entries[place]) != topic)
        place++;
#endif
    return place;
}

/* Without the empty statement, GCC takes a function that only prefetches to do nothing, and drops it. */
static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}
