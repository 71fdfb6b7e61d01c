/* A shared library for outside.c. */
#include "load.h"

EMPTY_FUNCTION(library_leaf)

DISTINCT static void inner(double duration)
{
    spin_ms(duration);
}

void library_work(double duration)
{
    inner(duration);
    __asm__ volatile("");
}

void library_calls_back(void (*callback)(void))
{
    callback();
    __asm__ volatile("");
}

void *library_thread(void *argument)
{
    library_work(150);
    return argument;
}
