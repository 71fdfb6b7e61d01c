/* Records one sample against the code that a signal interrupted. */
#ifndef GMON2_CHARGE_H
#define GMON2_CHARGE_H

#include "record/recorder.h"
#include "unwind/far_end.h"

/* Libraries past this many, between a sample and the executable, are not charged with it. */
enum { MOST_LIBRARIES = 8 };

struct charge_workspace {
    /* Of the last sample: its stack, and its address in each library and in the executable. */
    struct short_stack stack;
    uintptr_t charged[MOST_LIBRARIES + 1];
    size_t charged_count;
    /* Last, since most threads never touch the end of the one or any of the other. */
    struct unwinder unwinder;
    struct far_end far_end;
};

/* With signals blocked. A weight of 0 records nothing; in_kernel is a part of it. Returns what the
 * interrupted code was. */
enum cpu_use charge_sample(struct recorder *recorder, struct charge_workspace *workspace,
                           const void *signal_context, uint64_t weight, uint64_t in_kernel);

/* Adds weight to the last sample that the calling thread recorded. */
void charge_again(struct charge_workspace *workspace, uint64_t weight);

/* A sample with no stack: at the address if that is in the executable, else at its entry point. */
enum cpu_use charge_address(struct recorder *recorder, uintptr_t address, uint64_t weight);

#endif
