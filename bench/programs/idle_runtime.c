/* A -pg runtime that does nothing: the floor. With COUNT_CALLS it counts the hooks and no more.
 * Either mcount compiles to code that touches no register, as the x86 hook must. */
#include "bench.h"

#ifdef COUNT_CALLS
static unsigned long calls;

__attribute__((destructor)) static void print_calls(void)
{
    print_figure("calls", (double)calls);
}
#endif

void mcount(void)
{
#ifdef COUNT_CALLS
    __atomic_fetch_add(&calls, 1, __ATOMIC_RELAXED);
#endif
}

void _mcount(void) __attribute__((alias("mcount")));

void __monstartup(unsigned long low, unsigned long high)
{
    (void)low;
    (void)high;
}

void moncontrol(int mode)
{
    (void)mode;
}

void _mcleanup(void)
{
}
