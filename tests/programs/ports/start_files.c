/* What a shared library takes from glibc's start files and libc_nonshared.a, so that it can be
 * built with other flags than those were. */
#include <stddef.h>

typedef void handler(void);

int __cxa_atexit(handler *function, void *argument, void *library);
int __cxa_at_quick_exit(handler *function, void *library);
int __register_atfork(handler *before, handler *in_parent, handler *in_child, void *library);

int atexit(handler *function)
{
    return __cxa_atexit(function, NULL, NULL);
}

int at_quick_exit(handler *function)
{
    return __cxa_at_quick_exit(function, NULL);
}

int pthread_atfork(handler *before, handler *in_parent, handler *in_child)
{
    return __register_atfork(before, in_parent, in_child, NULL);
}
