/* A process that wrote no profile leaves no trace but its CPU time, which the kernel adds up. */
#ifndef COMMANDS_MISSING_H
#define COMMANDS_MISSING_H

#include "model/profile.h"

/* Of all descendants that have ended and been waited for. */
double cpu_seconds_of_children(void);

/* Warns, and adds to the summary, if the profile of these processes lacks much of that time. */
void account_for_missing(struct profile *profile, size_t processes, double cpu_seconds);

#endif
