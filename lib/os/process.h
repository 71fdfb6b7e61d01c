#ifndef GMON2_PROCESS_H
#define GMON2_PROCESS_H

#include "kernel.h"

/* The process that the runtime's state belongs to; 0 while the runtime stands aside. */
extern pid_t owner_process;

/* False in the child of a vfork or a raw clone, which must leave that state alone. */
static inline bool in_owner_process(void)
{
    return kernel_process_id() == owner_process;
}

#endif
