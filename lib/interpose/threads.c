#include "os/compiler.h"
#include "process/thread.h"

#include <threads.h>

INTERPOSER int pthread_create(pthread_t *restrict handle, const pthread_attr_t *restrict attributes,
                              void *(*routine)(void *), void *restrict argument)
{
    return thread_create(handle, attributes, routine, argument, RETURN_ADDRESS);
}

/* thrd_join takes the result for an int again, and on every supported ABI an int comes back in the
 * register of a pointer. */
INTERPOSER int thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    void *(*widened)(void *) = (void *(*)(void *))(void (*)(void))routine;
    int error = thread_create((pthread_t *)handle, NULL, widened, argument, RETURN_ADDRESS);
    return !error ? thrd_success : error == ENOMEM ? thrd_nomem : thrd_error;
}
