/* Spends its time in frames.c, from two threads. */
#include "spend.h"

#include <pthread.h>

void enter_library(unsigned rounds);

DISTINCT void *in_thread(void *unused)
{
    SPEND_MS(100, 10, enter_library(2000));
    return unused;
}

DISTINCT void in_main(void)
{
    SPEND_MS(200, 10, enter_library(2000));
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, in_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    in_main();
}
