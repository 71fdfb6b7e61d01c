#include "periodic_dump.h"

#include "ending.h"
#include "os/kernel.h"
#include "settings/settings.h"

#include <stdatomic.h>

enum { CHECKS_PER_DUMP = 256 };

#define DUMPING UINT64_MAX

static _Atomic uint64_t time_of_check, interval_began;

void periodic_dump_if_due(void)
{
    /* Reading the process's clock takes the longer the more threads it has. */
    uint64_t now = kernel_clock(CLOCK_MONOTONIC);
    if (now < time_of_check + settings.dump_every / CHECKS_PER_DUMP)
        return;
    time_of_check = now;

    /* The next interval begins after the dump, so that the program runs however long that takes. */
    uint64_t began = interval_began;
    if (began == DUMPING || kernel_clock(CLOCK_PROCESS_CPUTIME_ID) < began + settings.dump_every ||
        !atomic_compare_exchange_strong(&interval_began, &began, DUMPING))
        return;
    ending_dump(NULL);
    interval_began = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
}

void periodic_dump_after_fork(void)
{
    interval_began = 0;
}
