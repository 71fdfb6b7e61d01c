/* Whether a running process takes the signal that asks it to record, and sending that safely. */
#ifndef WINDOW_KNOCK_H
#define WINDOW_KNOCK_H

#include "window/target.h"

enum reach {
    TAKES_KNOCKS,
    HAS_NO_RUNTIME,
    HAS_DEAF_RUNTIME,
    IS_CLOSED_TO_US,
};

#define DEAF_RUNTIME_CAUSES                                                                        \
    "has a libgmon2 that takes no requests: an older release, or with GMON2_SAMPLER=off, set-uid " \
    "privileges or a seccomp filter of the program's own"

/* Gives the signal of its knocks too, if it takes them. */
enum reach target_reach(const struct target *target, int *signal);

/* Has the process look at its boxes, and take a new one unless the token is 0. It picks the thread
 * that is least disturbed, and returns false if the signal would not be safe for any just now. A
 * knock that was sent can still be lost, by merging with a sample. */
bool target_knock(const struct target *target, uint32_t token);

#endif
