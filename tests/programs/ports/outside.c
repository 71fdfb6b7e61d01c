/* Spends its time in libc, at several depths and behind a signal frame. */
#include "load.h"

#include <signal.h>
#include <string.h>

static char text[1 << 16];

DISTINCT void fills(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    void *(*volatile fill)(void *, int, size_t) = memset;
    for (double end = thread_cpu_ms() + 200; thread_cpu_ms() < end;)
        for (int i = 0; i < 100; i++)
            fill(text, i, sizeof text);
}

DISTINCT void formats(void)
{
    for (double end = thread_cpu_ms() + 200; thread_cpu_ms() < end;)
        for (int i = 0; i < 200; i++) {
            snprintf(text, sizeof text, "%d %.40f %s", i, end / 7, "x");
            REQUIRE(strtod(strchr(text, ' '), NULL) > 0);
        }
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = fills, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGUSR1);
    formats();
}
