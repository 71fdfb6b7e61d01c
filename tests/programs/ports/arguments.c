/* Fills every argument register, and checks that all arrives: on a thread's first call, on a new
 * arc, while the table grows, and on a known arc. With an argument, a callback runs in each hook
 * and fills the registers with other values. */
#include "load.h"

#include <aio.h>
#include <errno.h>
#include <fenv.h>
#include <gmon2.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <unistd.h>

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#define FLOATS_IN_REGISTERS __attribute__((sseregparm))
#else
#define IN_REGISTERS
#endif
#if !defined __i386__ || defined __clang__
#undef FLOATS_IN_REGISTERS
#define FLOATS_IN_REGISTERS
#endif

typedef int32_t vector __attribute__((vector_size(16)));
struct large {
    long words[6];
};

/* Every byte is set, so that a save of half a register shows. */
#define WORD(n) ((long)(UINTPTR_MAX / 255 * (0x10 + (n))))
#define REAL(n) ((n) + 1.0 / 1024 / 1024 / 1024)
#define VECTOR(n) ((vector){(n) + 1, (n) + 100, -(n)-1, (n) + 10000})
#define EIGHT(of) of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)
#define PARAMETERS(type) type a, type b, type c, type d, type e, type f, type g, type h

DISTINCT IN_REGISTERS void integers(PARAMETERS(long), long on_stack)
{
    const long got[] = {a, b, c, d, e, f, g, h, on_stack};
    for (int i = 0; i < 9; i++)
        REQUIRE(got[i] == WORD(i));
}

DISTINCT FLOATS_IN_REGISTERS void reals(PARAMETERS(double))
{
    const double got[] = {a, b, c, d, e, f, g, h}, wanted[] = {EIGHT(REAL)};
    for (int i = 0; i < 8; i++)
        REQUIRE(got[i] == wanted[i]);
}

DISTINCT void vectors(PARAMETERS(vector))
{
    const vector got[] = {a, b, c, d, e, f, g, h}, wanted[] = {EIGHT(VECTOR)};
    for (int i = 0; i < 8 * 4; i++)
        REQUIRE(got[i / 4][i % 4] == wanted[i / 4][i % 4]);
}

DISTINCT void variadic(int count, ...)
{
    va_list rest;
    va_start(rest, count);
    for (int i = 0; i < count; i++) {
        REQUIRE(va_arg(rest, long) == WORD(i));
        REQUIRE(va_arg(rest, double) == i + 0.5);
    }
    va_end(rest);
}

DISTINCT struct large returns_large(long word)
{
    return (struct large){{word, 1, 2, 3, 4, word}};
}

DISTINCT long encloses(long sum)
{
#ifdef __clang__
    __asm__ volatile("");
    return sum + 2;
#else
    DISTINCT long nested(long more)
    {
        return sum += more;
    }
    nested(1);
    nested(1);
    return sum;
#endif
}

DISTINCT UNPROFILED FLOATS_IN_REGISTERS void ignores(PARAMETERS(double), vector v0, vector v1,
                                                     vector v2, vector v3, vector v4, vector v5,
                                                     vector v6, vector v7)
{
    __asm__ volatile("" : : "m"(a), "m"(b), "m"(c), "m"(d), "m"(e), "m"(f), "m"(g), "m"(h));
    __asm__ volatile("" : : "m"(v0), "m"(v1), "m"(v2), "m"(v3), "m"(v4), "m"(v5), "m"(v6), "m"(v7));
}

#define OTHER_REAL(n) REAL(-(n)-1)
#define OTHER_VECTOR(n) VECTOR((n) + 20)

static long callbacks_run;

UNPROFILED static void spoil_registers(void *data, uintptr_t caller, uintptr_t callee)
{
    (void)data, (void)caller, (void)callee;
    static volatile double zero;
    ignores(EIGHT(OTHER_REAL), EIGHT(OTHER_VECTOR));
    REQUIRE(1 / zero > 0 && fetestexcept(FE_DIVBYZERO));
    errno = ERANGE;
    callbacks_run++;
}

PART_OF_CALLER void check(int kind)
{
    errno = EDOM;
    if (kind == 0)
        integers(EIGHT(WORD), WORD(8));
    else if (kind == 1)
        reals(EIGHT(REAL));
    else if (kind == 2)
        vectors(EIGHT(VECTOR));
    else if (kind == 3)
        variadic(2, WORD(0), 0.5, WORD(1), 1.5);
    else if (kind == 4)
        REQUIRE(returns_large(WORD(3)).words[5] == WORD(3));
    else
        REQUIRE(encloses(40) == 42);
    REQUIRE(errno == EDOM && !fetestexcept(FE_DIVBYZERO));
}

enum { KINDS = 6 };

/* Each use is a call site of its own. */
#define CHECK_ALL check(0), check(1), check(2), check(3), check(4), check(5)

static int finished[2];

/* libc starts this thread unseen, so its first hook has to take it in. */
UNPROFILED static void on_new_thread(union sigval first_kind)
{
    check(first_kind.sival_int);
    for (volatile int round = 0; round < 2; round++)
        CHECK_ALL, CHECK_ALL, CHECK_ALL, CHECK_ALL;
    REQUIRE(write(finished[1], "", 1) == 1);
}

UNPROFILED int main(int argc, char **argv)
{
    (void)argv;
    struct gmon2_callbacks callbacks = {sizeof callbacks, .function_entry = spoil_registers};
    REQUIRE(argc == 1 || gmon2_add_hook(&callbacks, NULL) == 0);
    REQUIRE(pipe(finished) == 0);
    for (int kind = 0; kind < KINDS; kind++) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD};
        event.sigev_notify_function = on_new_thread;
        event.sigev_value.sival_int = kind;
        struct aiocb nothing = {.aio_fildes = finished[1], .aio_sigevent = event};
        char byte;
        REQUIRE(aio_write(&nothing) == 0 && read(finished[0], &byte, 1) == 1);
    }
    REQUIRE(argc == 1 || callbacks_run >= KINDS * 49L);
}
