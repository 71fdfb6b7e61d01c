/* Two callers of one function, of which only one gives it work. argv[1] is the number of calls. */
#include "load.h"

EMPTY_FUNCTION(leaf)

#ifdef EXTRA_CODE
DISTINCT int extra(int value)
{
    return value * value + puts("moves what follows");
}
#endif

PART_OF_CALLER void inlined_wait(double ms)
{
    spin_ms(ms);
}

DISTINCT void work(double ms)
{
    inlined_wait(ms);
}

DISTINCT void cheap(void)
{
    work(0);
    __asm__ volatile("");
}

DISTINCT void costly(void)
{
    work(150); /* the costly call */
    __asm__ volatile("");
}

int main(int argc, char **argv)
{
    cheap();
    costly();
    call_times(leaf, argc > 1 ? strtol(argv[1], NULL, 10) : 1000);
    return 0;
}
