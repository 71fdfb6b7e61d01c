/* The library behind tests/fixtures. */
#include "load.h"

EMPTY_FUNCTION(library_leaf)

void library_work(void)
{
    call_times(library_leaf, 56);
    spin_ms(30);
}
