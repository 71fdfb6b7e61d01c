/* Functions that gcc compiles with unusual registers live across the hook. Each is the first
 * profiled function of the process, and then of a thread. */
#include "load.h"

#include <stdarg.h>

typedef float floats __attribute__((vector_size(32)));

static void (*chosen_check)(void);

UNPROFILED DISTINCT void keep_on_stack(void *first, void *second)
{
    (void)first, (void)second;
}

/* An aligned local beside a variable one makes gcc reach the stack arguments through %r10. */
DISTINCT long realigns(long size, long b, long c, long d, long e, long f, long seventh, long eighth)
{
    _Alignas(128) char aligned[128];
    char variable[size];
    long result = b + c + d + e + f + seventh * 1000 + eighth * 100;
    keep_on_stack(aligned, variable);
    return result;
}

UNPROFILED static void check_realigns(void)
{
    REQUIRE(realigns(16, 1, 1, 1, 1, 1, 7, 8) == 7805);
}

DISTINCT double variadic(int count, ...)
{
    va_list factors;
    double product = 1;
    va_start(factors, count);
    for (int i = 0; i < count; i++)
        product *= va_arg(factors, double);
    va_end(factors);
    return product;
}

UNPROFILED static void check_variadic(void)
{
    REQUIRE(variadic(8, 2., 3., 5., 7., 11., 13., 17., 19.) == 9699690);
}

DISTINCT __attribute__((target("avx"))) floats wide(floats left, floats right)
{
    return left * right;
}

UNPROFILED __attribute__((target("avx"))) static void check_wide(void)
{
    floats lanes = {1, 2, 3, 4, 5, 6, 7, 8}, squares = wide(lanes, lanes);
    for (int i = 0; i < 8; i++)
        REQUIRE(squares[i] == (float)((i + 1) * (i + 1)));
}

DISTINCT __attribute__((ms_abi)) double windows(long a, double b, long c, double d)
{
    return (double)a * b + (double)c * d;
}

UNPROFILED static void check_windows(void)
{
    REQUIRE(windows(2, 3, 5, 7) == 41);
}

UNPROFILED DISTINCT static void check_nested(void)
{
#ifndef __clang__
    long total = 40;
    DISTINCT void nested(long amount)
    {
        total += amount;
    }
    nested(2);
    REQUIRE(total == 42);
#endif
}

UNPROFILED static void *check_often(void *argument)
{
    call_times(chosen_check, 50);
    return argument;
}

UNPROFILED int main(int count, char **words)
{
    REQUIRE(count == 2);
    chosen_check = strcmp(words[1], "realigns") == 0   ? check_realigns
                   : strcmp(words[1], "variadic") == 0 ? check_variadic
                   : strcmp(words[1], "wide") == 0     ? check_wide
                   : strcmp(words[1], "windows") == 0  ? check_windows
                                                       : check_nested;
    check_often(NULL);
    join_thread(start_thread(check_often, NULL));
    return 0;
}
