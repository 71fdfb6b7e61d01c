/* An mcount too simple to be wrong, for LD_PRELOAD. It prints the number of calls at exit. */
#include <stdatomic.h>
#include <stdio.h>

static atomic_long calls;

void mcount(void)
{
    calls++;
}

__attribute__((destructor)) static void print_calls(void)
{
    fprintf(stderr, "%ld\n", (long)calls);
}
