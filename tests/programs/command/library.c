#include "load.h"

DISTINCT static void library_inner(void)
{
    spin_ms(2);
}

void library_entry(void (*callback)(void));
void library_entry(void (*callback)(void))
{
    call_times(library_inner, 40);
    call_times(callback, 7);
}
