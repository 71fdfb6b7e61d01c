/* Each thread has a signal stack, so that a sample cannot overrun a fiber's stack and a stack
 * overflow still leaves a profile. The program's own is used if it has one that is large enough. */
#ifndef GMON2_SIGNAL_STACK_H
#define GMON2_SIGNAL_STACK_H

#include <signal.h>
#include <stdbool.h>

/* Generous, since a program's SA_ONSTACK handlers land on it too. Untouched pages cost nothing. */
enum { SIGNAL_STACK_SIZE = 256 << 10 };

/* With signals blocked. */
void signal_stack_offer(void *memory);

/* sigaltstack as the program sees it. Returns 0 or a negative errno. */
int signal_stack_change(const stack_t *stack, stack_t *old_stack);

bool signal_stack_in_use_is_tight(void);

#endif
