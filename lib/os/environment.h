#ifndef GMON2_ENVIRONMENT_H
#define GMON2_ENVIRONMENT_H

#include <stdbool.h>

/* NULL if the variable is unset. */
const char *environment_find(const char *name);

/* For settings: NULL if the variable is unset or empty, or the program is set-uid or set-gid. */
const char *environment_value(const char *name);

bool environment_shows_valgrind(void);

#endif
