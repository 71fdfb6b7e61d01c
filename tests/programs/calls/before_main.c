/* Profiled code that runs before main; in a static program, the resolver runs before TLS exists. */
#include "load.h"

EMPTY_FUNCTION(implementation)
EMPTY_FUNCTION(in_constructor)
EMPTY_FUNCTION(in_resolver)

__attribute__((used)) static void (*pick_implementation(void))(void)
{
    in_resolver();
    return implementation;
}

void dispatched(void) __attribute__((ifunc("pick_implementation")));

__attribute__((constructor(101))) static void first_constructor(void)
{
    call_times(in_constructor, 70);
}

int main(void)
{
    for (int i = 0; i < 400; i++)
        dispatched();
    return 0;
}
