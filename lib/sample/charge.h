/* Records one sample against the code that a signal interrupted. */
#ifndef GMON2_CHARGE_H
#define GMON2_CHARGE_H

#include "record/recorder.h"
#include "unwind/unwind.h"

struct charge_workspace {
    struct unwinder unwinder;
    uint64_t frames[STACK_MAX_FRAMES + 1];
};

/* With signals blocked. A weight of 0 records nothing. Returns what the interrupted code was. */
enum cpu_use charge_sample(struct recorder *recorder, struct charge_workspace *workspace,
                           const void *signal_context, uint64_t weight);

#endif
