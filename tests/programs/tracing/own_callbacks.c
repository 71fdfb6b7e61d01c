/* A program's own tracer, which libgmon2 must leave in charge. */
#include "load.h"

static int entries, exits, blocks;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    entries += function && call_site;
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    exits += function && call_site;
}

void __sanitizer_cov_trace_pc(void)
{
    blocks++;
}

__attribute__((destructor)) static void report(void)
{
    printf("%d entries, %d exits, %s\n", entries, exits, blocks ? "blocks" : "no blocks");
}
