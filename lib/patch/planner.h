/* Asks `gmon2 record --calls` for plans. For start-up, and for a thread within dlopen. */
#ifndef GMON2_PATCH_PLANNER_H
#define GMON2_PATCH_PLANNER_H

#include "plan_layout.h"

void planner_prepare(void);

/* Whether the process runs under one. The rest is only for those that do. */
bool planner_is_present(void);

/* It has tried our system calls under so many seccomp filters, which we have inherited. */
unsigned planner_harmless_filters(void);

/* Each ends with a NUL, and an empty one ends them. */
const char *planner_patterns(void);

/* Waits for the plan. It lies in a mapping of plan_size bytes. NULL if none came. */
struct plan *planner_ask(const char *path);

#endif
