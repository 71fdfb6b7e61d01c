/* Turns the looks at one thread into time for each wait. docs/waiting.md has the reasoning.
 *
 * Between two looks at a thread that has not run, all the time is its wait's. Otherwise the waits
 * seen at either end only get a weight, and later share out what the kernel's counters say the
 * thread was blocked for. */
#ifndef WATCH_TIMELINE_H
#define WATCH_TIMELINE_H

#include "watch/proc_files.h"

struct look {
    int64_t time;
    struct run_counters counters;
    int64_t *wait; /* where the time of its wait adds up; NULL if it ran, or was ready to */
    bool is_brief; /* the thread moved on while it was being read */
};

enum { TIMELINE_SHARES = 64 };

struct timeline {
    struct look last;
    struct look anchor;     /* the last with exact counters */
    int64_t held;           /* how long the last look's wait is known to have lasted */
    int64_t blocked;        /* to be shared out; up to the anchor */
    int64_t in_brief_waits; /* the part of that which no weight explains */
    int64_t weight_since_anchor;
    size_t share_count;
    struct share {
        int64_t *wait, weight;
    } shares[TIMELINE_SHARES];
};

/* Time for which the thread was ready to run, but had no core. */
struct queued_time {
    int64_t on_waking; /* from the last look's wait */
    int64_t otherwise;
};

void timeline_begin(struct timeline *timeline, struct look first);

/* Whether the thread can be taken to be where it was. */
bool timeline_is_unchanged(const struct timeline *timeline, const struct run_counters *counters);
void timeline_extend(struct timeline *timeline, int64_t time);

struct queued_time timeline_add(struct timeline *timeline, struct look look);

/* The time of many brief waits of which no look has met one, or else 0. */
int64_t timeline_take_unmet(struct timeline *timeline);

/* The thread is taken to have stayed as it was until then. */
void timeline_end(struct timeline *timeline, int64_t time);

#endif
