/* Gives each of a thread's samples its weight, and has it charged. docs/time.md has the reasoning.
 * Everything here is called by that thread, with signals blocked. */
#ifndef GMON2_WEIGH_H
#define GMON2_WEIGH_H

#include "sampler.h"

/* Returns false if the signal is the program's. The sampler is NULL in a thread that has none. */
bool weigh_signal(struct sampler *sampler, const siginfo_t *info, const void *context);

/* Before the profile is written: the time since the last sample, if that is unusually long. */
void weigh_remainder(struct sampler *sampler);

/* Also stops the sampler. */
void weigh_thread_end(struct sampler *sampler);

#endif
