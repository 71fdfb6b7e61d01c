#include "run.h"

#include "os/hash.h"
#include "os/kernel.h"

struct run run;

void run_begin(void)
{
    run.identity = random_number();
    run.process_began = kernel_clock(CLOCK_REALTIME);
}

void run_after_fork(void)
{
    run.is_child = true;
    run.process_began = kernel_clock(CLOCK_REALTIME);
}
