#include "cheap_clock.h"

#include "loader.h"

#include <sys/auxv.h>

bool has_cheap_clock;

void cheap_clock_prepare(void)
{
    /* In the executable it is the program's own, which must see no calls of ours, or that of a
     * static libc, which may not use the vDSO. */
    has_cheap_clock = getauxval(AT_SYSINFO_EHDR) && !in_executable((uintptr_t)clock_gettime);
}
