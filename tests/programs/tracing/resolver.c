/* In a static program the resolver runs before there is any TLS. */
#include "load.h"

EMPTY_FUNCTION(chosen)

__attribute__((used)) static void (*choose(void))(void)
{
    return chosen;
}

void indirect(void) __attribute__((ifunc("choose")));

int main(void)
{
    indirect();
}
