/* Spends its time in libc, at several depths and behind a signal frame. */
#include "spend.h"

#include <signal.h>
#include <string.h>

static char text[1 << 16];

DISTINCT void fills(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info, (void)context;
    void *(*volatile fill)(void *, int, size_t) = memset;
    SPEND_MS(200, 5000, fill(text, i, sizeof text));
}

PART_OF_CALLER void format_and_parse(long number)
{
    snprintf(text, sizeof text, "%ld %.40f %s", number, (double)number / 7, "x");
    REQUIRE(strtod(strchr(text, ' '), NULL) >= 0);
}

DISTINCT void formats(void)
{
    SPEND_MS(200, 5000, format_and_parse(i));
}

int main(void)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = fills, .sa_flags = SA_SIGINFO}, NULL);
    raise(SIGUSR1);
    formats();
}
