/* Spends 3.6 s on a jump to itself. */
#include "load.h"

#include <signal.h>

DISTINCT void stuck(void)
{
    for (;;)
        ;
}

DISTINCT void finish(int number)
{
    (void)number;
    exit(0);
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = finish}, NULL);
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value = {3, 600000000}}, NULL) == 0);
    stuck();
}
