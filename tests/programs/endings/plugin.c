/* A library. Each build gives LEAF its own name, and all have the same layout. */
#include "load.h"

#ifndef LEAF
#define LEAF plugin_leaf
#endif

EMPTY_FUNCTION(LEAF)
EMPTY_FUNCTION(while_unloading)

void plugin_call(long times)
{
    call_times(LEAF, times);
}

void plugin_spin(long milliseconds)
{
    spin_ms((double)milliseconds);
}

__attribute__((destructor)) static void unload(void)
{
    call_times(while_unloading, 5);
}
