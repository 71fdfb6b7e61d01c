/* A user-mode perf event that signals the calling thread. It holds no descriptor: a mapping of its
 * first page keeps it alive. */
#ifndef GMON2_PERF_H
#define GMON2_PERF_H

#include "settings/settings.h"

#include <signal.h>

/* EVENT_PAGE_FAULTS stands for the minor ones. The kernel's event for both kinds fires before the
 * fault is served, and its signal makes some faults start over without end. */
enum { PERF_MAJOR_FAULTS = EVENT_BRANCH_MISSES + 1 };

struct perf_event {
    void *page; /* NULL when closed */
    /* The descriptor, plus one, that signals name: of a repeating event, then of a single one. */
    int descriptor_marks[2];
};

/* With signals blocked. Returns 0 or a negative errno. */
int perf_start(struct perf_event *event, int what, uint64_t period, bool only_once, int signal);
void perf_stop(struct perf_event *event);

bool perf_sent(const struct perf_event *event, const siginfo_t *info);

/* Under a seccomp filter, an unexpected system call may kill the process. */
bool perf_is_safe_to_try(void);

#endif
