/* With -DLIBRARY, a function that works at a great depth. Else a program that uses it. */
#include "load.h"

void descend(long levels, double milliseconds);

#ifdef LIBRARY
DISTINCT void descend(long levels, double milliseconds) // NOLINT(misc-no-recursion)
{
    if (levels)
        descend(levels - 1, milliseconds);
    else if (milliseconds)
        spin_ms(milliseconds);
    __asm__ volatile("");
}
#else
SPINNING_FUNCTION(spins, 100)

#define PHASE(name)                                                                                \
    DISTINCT void name(long levels, double milliseconds)                                           \
    {                                                                                              \
        descend(levels, milliseconds);                                                             \
        __asm__ volatile("");                                                                      \
    }
PHASE(first)
PHASE(second)

SCENARIO(two_phases)
{
    first(number_argument(0), 100);
    second(number_argument(0), 100);
}

SCENARIO(alternates)
{
    for (CPU_MS(300)) {
        first(number_argument(0), 0);
        second(number_argument(0), 0);
    }
}

/* Recursion through 256 call sites, none of which comes twice. */
#define SITES_1()                                                                                  \
    if (level == __COUNTER__) {                                                                    \
        winds(level + 2);                                                                          \
        __asm__ volatile("# %0" : : "i"(__COUNTER__));                                             \
        return;                                                                                    \
    }
#define SITES_4() SITES_1() SITES_1() SITES_1() SITES_1()
#define SITES_16() SITES_4() SITES_4() SITES_4() SITES_4()
#define SITES_64() SITES_16() SITES_16() SITES_16() SITES_16()

DISTINCT void winds(int level) // NOLINT(misc-no-recursion,readability-function-size)
{
    SITES_64() SITES_64() SITES_64() SITES_64() spins();
}

SCENARIO(no_repeats)
{
    winds(0);
}

SCENARIO_MAIN
#endif
