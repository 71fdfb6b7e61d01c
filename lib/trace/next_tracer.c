#include "next_tracer.h"

#include "os/libc.h"
#include "os/loader.h"

function_reporter *next_tracer_enter, *next_tracer_exit;

/* glibc has a pair that does nothing. */
static function_reporter *next_outside_libc(const char *name)
{
    void *next = libc_next_by_name(name);
    return next && library_base_at((uintptr_t)next) != library_base_at(libc_address()) ? next
                                                                                       : NULL;
}

void next_tracer_prepare(void)
{
    next_tracer_enter = next_outside_libc("__cyg_profile_func_enter");
    next_tracer_exit = next_tracer_enter ? next_outside_libc("__cyg_profile_func_exit") : NULL;
}
