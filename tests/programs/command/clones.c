/* Functions whose symbols gprof drops, each placed after one that never runs. */
#include "load.h"

void never_runs(void);
DISTINCT void never_runs(void)
{
    puts("never");
}

static void clone_of_scale(void) __asm__("scale.isra.0");
DISTINCT static void clone_of_scale(void)
{
    spin_ms(1);
}

int main(void)
{
    call_times(clone_of_scale, 100);
#pragma omp parallel num_threads(2)
    spin_ms(50);
    return 0;
}
