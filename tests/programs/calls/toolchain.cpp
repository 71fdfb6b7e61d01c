/* As toolchain.c, with a std::thread, an exception and a thread_local destructor. */
#include "load.h"

#include <thread>

extern "C" {
EMPTY_FUNCTION(leaf)
SPINNING_FUNCTION(busy, 60)

DISTINCT void worker()
{
    call_times(leaf, 30000);
    throw 1;
}
}

struct busy_at_thread_exit {
    ~busy_at_thread_exit()
    {
        busy();
    }
};

/* Not a lambda: gprof drops the names that clang gives those, and charges their neighbour. */
void thread_main()
{
    thread_local busy_at_thread_exit last_act;
    try {
        worker();
    } catch (int) {
    }
}

int main()
{
    std::thread thread(thread_main);
    call_times(leaf, 20000);
    thread.join();
}
