/* The linker is told to put .hot in a segment of its own. */
#include "load.h"

#define FAR __attribute__((section(".hot")))

FAR EMPTY_FUNCTION(leaf)
FAR SPINNING_FUNCTION(far_work, 60)

    /* gprof gives nothing to the last symbol of a program. */
    FAR EMPTY_FUNCTION(last)

int main(void)
{
    call_times(leaf, 1000);
    far_work();
    return 0;
}
