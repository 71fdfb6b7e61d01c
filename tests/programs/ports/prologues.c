/* Prologues of many shapes, each called from `first` and `second` with the other's return address
 * as its argument: junk that a hook could take for the caller. */
#include "load.h"

#include <stdarg.h>

static void *volatile bait;
static void *volatile sink;

DISTINCT void small(void *junk)
{
    sink = junk;
}

#define WITH_FRAME(name, bytes)                                                                    \
    DISTINCT void name(void *junk)                                                                 \
    {                                                                                              \
        void *volatile room[(bytes) / sizeof junk];                                                \
        room[0] = junk;                                                                            \
        __asm__ volatile("" : : "r"(room) : "memory");                                             \
    }

WITH_FRAME(medium, 600)
WITH_FRAME(large, 5000)
WITH_FRAME(huge, 200000)

DISTINCT void aligned(void *junk)
{
    _Alignas(128) void *volatile room = junk;
    sink = room;
}

DISTINCT void growing(void *junk)
{
    void *volatile room[1 + !junk];
    room[0] = junk;
    sink = room[0];
}

DISTINCT void variadic(void *junk, ...)
{
    va_list rest;
    va_start(rest, junk);
    sink = va_arg(rest, void *);
    va_end(rest);
}

DISTINCT void knows_its_caller(void *junk)
{
    sink = junk;
    bait = __builtin_return_address(0);
}

#if defined __aarch64__ && !defined __clang__
__attribute__((optimize("omit-frame-pointer")))
#endif
DISTINCT void
frameless(void *junk)
{
    sink = junk;
}

/* Its call is its caller's last instruction, so the return address lies in the next function. */
DISTINCT _Noreturn void never_returns(void)
{
    exit(0);
}

PART_OF_CALLER void call_all(void *junk)
{
    small(junk);
    medium(junk);
    large(junk);
    huge(junk);
    aligned(junk);
    growing(junk);
    variadic(junk, junk);
    frameless(junk);
    knows_its_caller(junk);
    __asm__ volatile("");
}

DISTINCT void last(void)
{
    never_returns();
}

DISTINCT void first(void)
{
    call_all(bait);
}

DISTINCT void second(void)
{
    call_all(bait);
    call_all(NULL);
}

int main(void)
{
    for (int i = 0; i < 100; i++) {
        first();
        second();
    }
    last();
}
