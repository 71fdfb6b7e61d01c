/* A call whose two ends lie in code that is never sampled, far from any histogram. */
#include "load.h"

__asm__(".text; .skip 4096");

EMPTY_FUNCTION(callee)

DISTINCT void caller(void)
{
    /* The line goes on after the call, so the return address is in it too. */
    for (volatile int i = 0; i < 7;)
        callee(), i++; /* the call */
}

int main(void)
{
    caller();
    return 0;
}
