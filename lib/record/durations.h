/* The classes into which a region's elapsed times are sorted. Each doubling has 32, so a class is
 * at most 3% wide. The command shares this file. */
#ifndef GMON2_DURATIONS_H
#define GMON2_DURATIONS_H

#include <stdint.h>

enum {
    DURATION_CLASS_BITS = 5,
    DURATION_CLASS_COUNT = (64 - DURATION_CLASS_BITS + 1) << DURATION_CLASS_BITS,
};

static inline unsigned duration_class(uint64_t nanoseconds)
{
    unsigned dropped_bits =
        63 - DURATION_CLASS_BITS - __builtin_clzll(nanoseconds | 1U << DURATION_CLASS_BITS);
    return (dropped_bits << DURATION_CLASS_BITS) + (unsigned)(nanoseconds >> dropped_bits);
}

static inline uint64_t duration_class_start(unsigned class)
{
    unsigned dropped_bits = class >> DURATION_CLASS_BITS;
    dropped_bits -= dropped_bits != 0;
    return (uint64_t)(class - (dropped_bits << DURATION_CLASS_BITS)) << dropped_bits;
}

#endif
