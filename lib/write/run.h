/* A run is a tree of forked processes. An exec starts a new one. */
#ifndef GMON2_RUN_H
#define GMON2_RUN_H

#include <stdbool.h>
#include <stdint.h>

struct run {
    uint64_t identity;
    _Atomic bool has_forked;
    bool is_child;
    uint64_t process_began; /* nanoseconds since the epoch */
};

extern struct run run;

void run_begin(void);
void run_after_fork(void);

#endif
