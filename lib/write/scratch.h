/* Working memory for one writer at a time. */
#ifndef GMON2_SCRATCH_H
#define GMON2_SCRATCH_H

#include "os/arena.h"

/* Gives back all that was taken. The first 64 KiB are there even when memory has run out. */
struct arena *scratch_emptied(void);

void scratch_after_fork(void);

#endif
