/* The hottest code is inlined in four functions, each of which is cooler than alone(). */
#include "load.h"

SPINNING_FUNCTION(first, 40)
SPINNING_FUNCTION(second, 40)
SPINNING_FUNCTION(third, 40)
SPINNING_FUNCTION(fourth, 40)

DISTINCT void alone(void)
{
    for (CPU_MS(90))
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("");
}

int main(void)
{
    first();
    second();
    third();
    fourth();
    alone();
    return 0;
}
