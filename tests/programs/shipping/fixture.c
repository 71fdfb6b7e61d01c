/* The program behind tests/fixtures. */
#include "load.h"

#include <gmon2.h>
#include <pthread.h>

void library_work(void);

EMPTY_FUNCTION(leaf)

DISTINCT void *worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    gmon2_region_begin("batch");
    call_times(leaf, 1000);
    spin_ms(60);
    gmon2_region_end();
    return unused;
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0);
    call_times(leaf, 234);
    library_work();
    REQUIRE(pthread_join(thread, NULL) == 0);
    return 0;
}
