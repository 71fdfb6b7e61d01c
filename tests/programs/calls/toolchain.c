/* Calls and time on two threads. toolchain.cpp does the same in C++. */
#include "load.h"

EMPTY_FUNCTION(leaf)
SPINNING_FUNCTION(busy, 60)

DISTINCT void *worker(void *argument)
{
    call_times(leaf, 30000);
    busy();
    return argument;
}

int main(void)
{
    pthread_t thread = start_thread(worker, NULL);
    call_times(leaf, 20000);
    join_thread(thread);
    return 0;
}
