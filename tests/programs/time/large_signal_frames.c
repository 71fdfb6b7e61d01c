/* Pretends to run on a processor with large signal frames, as with AMX or SVE, and sets a signal
 * stack that holds one frame and no more, as Rust's runtime does. */
#include "load.h"

#include <signal.h>
#include <sys/auxv.h>

enum { FRAME = 11952, PAINT = 0x5a };

unsigned long __getauxval(unsigned long type);

unsigned long getauxval(unsigned long type)
{
    return type == AT_MINSIGSTKSZ ? FRAME : __getauxval(type);
}

SPINNING_FUNCTION(busy, 300)

int main(void)
{
    static char own[FRAME];
    memset(own, PAINT, sizeof own);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, NULL) == 0);
    busy();
    stack_t stack;
    REQUIRE(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == own && stack.ss_size == sizeof own);
    for (size_t i = 0; i < sizeof own; i++)
        REQUIRE(own[i] == PAINT);
    return 0;
}
