/* Hears of a seccomp filter before the program sets it. Asking the kernel is not enough: another
 * thread could set one for all between the answer and our next system call, or the filter could
 * forbid the question. The port's prctl and syscall call these. */
#ifndef GMON2_PATCH_SANDBOX_H
#define GMON2_PATCH_SANDBOX_H

#include "os/compiler.h"

/* The functions that the port's stand in front of; NULL in a static program. */
extern HIDDEN void *sandbox_next_prctl, *sandbox_next_syscall;

/* Once at start-up. */
void sandbox_prepare(void);

/* The function is called just before the program sets a seccomp filter. */
void sandbox_tell_before_filter(void (*listener)(void));

void sandbox_before_prctl(int option, unsigned long mode, const void *filter);
void sandbox_before_syscall(int number, unsigned long first, unsigned long second,
                            const void *third);

/* Sets errno from a negative one, and returns -1. */
long sandbox_fail(int error);

#endif
