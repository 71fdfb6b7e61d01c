/* Leaves nothing of the runtime to the next program: no pending sample, mask bit or action. */
#ifndef GMON2_EXEC_H
#define GMON2_EXEC_H

#include <stdbool.h>

struct exec_attempt {
    bool stopped_sampler, revealed_carrier;
};

struct exec_attempt exec_begin(void);

/* Keeps errno, and returns -1. */
int exec_failed(struct exec_attempt attempt);

#endif
