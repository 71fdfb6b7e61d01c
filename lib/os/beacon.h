/* Tells `gmon2 record --pid` that a signal is safe to send. Unlike a variable, a mapping can be
 * seen without the right to trace. It passes to forked children, and ends with an exec. */
#ifndef GMON2_BEACON_H
#define GMON2_BEACON_H

#include <stdbool.h>

void beacon_light(int signal);

/* Returns whether it was lit. */
bool beacon_put_out(void);

bool beacon_is_lit(void);

#endif
