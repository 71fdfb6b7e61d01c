/* Totals for the process, and where its CPU time went. */
#ifndef GMON2_SUMMARY_H
#define GMON2_SUMMARY_H

#include "record/recorder.h"

struct summary {
    uint64_t calls, lost_calls, lost_blocks;
    unsigned threads, threads_on_perf, threads_on_timer;
    unsigned limits; /* a bit for each that was reached */
    uint64_t total_nanoseconds, nanoseconds[CPU_USE_COUNT];
};

/* Fills in all but the calls and the limits. */
void summary_measure(struct summary *summary);
void summary_reset(void);

/* For windows, which no reset concerns. */
void summary_measure_since_start(struct summary *summary);
void summary_subtract(struct summary *summary, const struct summary *earlier);
void summary_set_threads(struct summary *summary, unsigned threads);

/* For the process's own profile, recording was off in this much of the time put to that use. */
void summary_count_as_off(enum cpu_use use, uint64_t nanoseconds);

#endif
