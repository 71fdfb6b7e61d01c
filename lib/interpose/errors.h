#ifndef GMON2_INTERPOSE_ERRORS_H
#define GMON2_INTERPOSE_ERRORS_H

#include <errno.h>

/* Turns 0 or a negative errno into libc's way of failing. */
static inline int with_errno(int error)
{
    if (!error)
        return 0;
    errno = -error;
    return -1;
}

#endif
