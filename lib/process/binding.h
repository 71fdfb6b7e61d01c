#ifndef GMON2_BINDING_H
#define GMON2_BINDING_H

#include <stdbool.h>

/* Whether the program's hooks lead to this runtime. Says so if they lead to glibc's. */
bool runtime_is_bound(void);

#endif
