/* A fast timer interrupts the hooks wherever they happen to be. */
#include "many_arcs.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum { SIGNALS = 1000 };

static volatile sig_atomic_t handled;
static sigjmp_buf loop_start;

EMPTY_FUNCTION(afterwards)

/* One signal at a time, so that the main loop gets on however slowly signals are delivered. */
PART_OF_CALLER void signal_soon(void)
{
    REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 60}, NULL) == 0);
}

DISTINCT void make_calls(int number)
{
    (void)number;
    walk_arcs(handled * 7, 1);
    if (++handled < SIGNALS)
        signal_soon();
}

SCENARIO(handlers_that_call)
{
    int walked = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = make_calls}, NULL);
    signal_soon();
    while (handled < SIGNALS)
        walk_arcs(walked++, 1);
    printf("%ld\n", (long)(walked + SIGNALS) * SITES);
}

DISTINCT void jump_out(int number)
{
    handled++;
    siglongjmp(loop_start, number);
}

SCENARIO(handlers_that_jump)
{
    static volatile int walked;
    signal(SIGALRM, jump_out);
    sigsetjmp(loop_start, 1);
    if (handled < SIGNALS) {
        signal_soon();
        for (;;)
            walk_arcs(walked++, 1);
    }
    call_from_every_site(afterwards);
    call_from_every_site(afterwards);
}

SCENARIO_MAIN
