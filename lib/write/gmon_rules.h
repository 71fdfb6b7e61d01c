/* What goes into a gmon file. The runtime and the gmon2 command each have an encoder, since only
 * one must be safe in a signal handler, and both take their rules from here. */
#ifndef GMON2_GMON_RULES_H
#define GMON2_GMON_RULES_H

#include <stdbool.h>
#include <stdint.h>

#define GMON_COOKIE "gmon"
#define GMON_TIME_UNIT "seconds"

enum {
    GMON_COOKIE_SIZE = 4,
    GMON_VERSION = 1,
    GMON_SPARE_SIZE = 12,
    GMON_UNIT_SIZE = 15,
    GMON_BYTES_PER_BIN = 2,
    /* gprof refuses histograms that partly overlap, even between files, so all are cut alike. */
    GMON_BLOCK_BYTES = 512,
    GMON_BLOCK_BINS = GMON_BLOCK_BYTES / GMON_BYTES_PER_BIN,
};

enum { GMON_HISTOGRAM, GMON_ARC, GMON_BASIC_BLOCKS, GMON_TAG_COUNT };

/* A histogram of an event has the rate 1, and counts in a unit that keeps its bins small. */
struct gmon_unit {
    const char *event, *name;
    uint32_t events_per_count;
};

/* Each row is UNIT(its enum event_setting, struct gmon_unit's members). */
#define GMON_EVENT_UNITS(UNIT)                                                                     \
    UNIT(EVENT_PAGE_FAULTS, "page-faults", "page-faults", 1)                                       \
    UNIT(EVENT_CYCLES, "cycles", "Mcycles", 1000000)                                               \
    UNIT(EVENT_INSTRUCTIONS, "instructions", "Minstructions", 1000000)                             \
    UNIT(EVENT_CACHE_MISSES, "cache-misses", "kcache-misses", 1000)                                \
    UNIT(EVENT_BRANCH_MISSES, "branch-misses", "kbranch-misses", 1000)

/* The whole counts in a bin's weight. The rest carries to the next bin, so the total stays right.
 */
static inline uint64_t gmon_counts_in(uint64_t weight, uint64_t weight_per_count, uint64_t *carry)
{
    weight += *carry;
    *carry = weight % weight_per_count;
    return weight / weight_per_count;
}

/* Takes from a count what one field holds. gprof adds up repeated records, so none is cut. */
static inline uint64_t gmon_take_part(uint64_t *left, uint64_t most)
{
    uint64_t part = *left < most ? *left : most;
    *left -= part;
    return part;
}

/* A call that never returns may end its function. gprof would take the next for the caller. */
static inline uint64_t gmon_caller(uint64_t return_address, bool function_may_start_there)
{
    return return_address - function_may_start_there;
}

/* Where the time of a call goes, given its last byte. That may share a bin with the next line's
 * first, and gprof gives such a bin to the next line. No call is shorter than two bytes. */
static inline uint64_t gmon_place_of_call(uint64_t last_byte)
{
    return last_byte - 1;
}

/* What stands for the code of other modules, since gprof drops an arc whose caller has no symbol.
 * The entry is an executable's _start or a library's _init, and 0 if there is none. */
static inline uint64_t gmon_outside_caller(uint64_t entry, uint64_t code_start)
{
    return entry ? entry : code_start;
}

#endif
