// Spends its time throwing through destructors, in two threads.
#include "load.h"

#include <pthread.h>

struct Cleanup {
    DISTINCT ~Cleanup()
    {
        for (int i = 0; i < 1000; i++)
            __asm__ volatile("");
    }
};

template <int depth> DISTINCT void descend()
{
    const Cleanup cleanup;
    descend<depth - 1>();
}

template <> DISTINCT void descend<0>()
{
    throw 0;
}

static void *throw_often(void *unused)
{
    for (const double end = thread_cpu_ms() + 100; thread_cpu_ms() < end;) {
        try {
            descend<8>();
        } catch (int) {
        }
    }
    return unused;
}

int main()
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, nullptr, throw_often, nullptr) == 0);
    throw_often(nullptr);
    return pthread_join(thread, nullptr);
}
