/* Does, from within the runtime's handler, what the kernel would have done without it. */
#ifndef GMON2_DELIVER_H
#define GMON2_DELIVER_H

#include <signal.h>

void deliver_to_handler(const struct sigaction *action, int number, siginfo_t *info, void *context);

/* The process dies as soon as the runtime's handler returns, in the frame that was interrupted. */
void deliver_death(int number, siginfo_t *info, void *context);

#endif
