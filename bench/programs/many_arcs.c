/* Usage: many_arcs CALLERS [write]
 * Each of up to 1000 callers calls each of 1000 callees once. `write` times the writing of the
 * profile: by gmon2_dump where there is one, else by glibc's _mcleanup. */
#include "bench.h"

#include <sys/gmon.h>

int gmon2_dump(const char *path) __attribute__((weak));

/* clang-format off */
#define TEN(f, n) \
    f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) \
    f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define HUNDRED(f, n) \
    TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4) \
    TEN(f, n##5) TEN(f, n##6) TEN(f, n##7) TEN(f, n##8) TEN(f, n##9)
#define THOUSAND(f) \
    HUNDRED(f, 0) HUNDRED(f, 1) HUNDRED(f, 2) HUNDRED(f, 3) HUNDRED(f, 4) \
    HUNDRED(f, 5) HUNDRED(f, 6) HUNDRED(f, 7) HUNDRED(f, 8) HUNDRED(f, 9)
/* clang-format on */
enum { FUNCTIONS = 1000 };

#ifdef PADDED
/* glibc makes room for 3 arcs per 100 bytes of code. */
__asm__(".pushsection .text; .skip 3400000; .popsection");
#endif

#define DEFINE_CALLEE(n)                                                                           \
    void callee_##n(void)                                                                          \
    {                                                                                              \
        __asm__ volatile("");                                                                      \
    }
#define LIST_CALLEE(n) callee_##n,
THOUSAND(DEFINE_CALLEE)
void (*callees[FUNCTIONS])(void) = {THOUSAND(LIST_CALLEE)};

#define DEFINE_CALLER(n)                                                                           \
    void caller_##n(void)                                                                          \
    {                                                                                              \
        for (int i = 0; i < FUNCTIONS; i++)                                                        \
            callees[i]();                                                                          \
    }
#define LIST_CALLER(n) caller_##n,
THOUSAND(DEFINE_CALLER)
void (*callers[FUNCTIONS])(void) = {THOUSAND(LIST_CALLER)};

int main(int argc, char **argv)
{
    long count = number_argument(argc, argv, 1);
    for (long i = 0; i < count && i < FUNCTIONS; i++)
        callers[i]();
    if (argc < 3)
        return 0;

    double start = seconds_on(CLOCK_MONOTONIC);
    if (!gmon2_dump)
        _mcleanup();
    else if (gmon2_dump(NULL) != 0)
        errx(1, "gmon2_dump failed");
    print_figure("ms to write", (seconds_on(CLOCK_MONOTONIC) - start) * 1e3);
}
