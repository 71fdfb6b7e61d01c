/* Tells `gmon2 record --wall` where to read a thread's region and last sample, from outside the
 * process. An ELF note leads to it, which works in a stripped or static program too.
 *
 * The command may be of another release than the runtime: add members at the end, and change the
 * note's type if anything else changes. */
#ifndef GMON2_OUTSIDE_VIEW_H
#define GMON2_OUTSIDE_VIEW_H

#include <stdint.h>

/* The note holds an int32_t: the distance from itself to the view. */
#define OUTSIDE_VIEW_NOTE_NAME "gmon2-view"
#define OUTSIDE_VIEW_NOTE_TYPE 1

struct outside_view {
    const void *first_recorder; /* the address of the pointer to it */
    const void *gate;           /* a byte that is 0 while recording is off */
    const void *code_start, *code_end;

    /* Offsets in a recorder. The stack is a struct short_stack. */
    uint32_t next_recorder, thread_id, is_paused, current_ledger, last_stack;
    uint32_t cpu_times, cpu_time_count; /* of uint64_t; each sample raises their sum */
    /* In a ledger, and in the label of a region. */
    uint32_t region, name, outer_region;
};

#endif
