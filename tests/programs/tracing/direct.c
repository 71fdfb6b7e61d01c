/* Counts its calls as a compiler with no -pg sequence would. */
#include "load.h"

#include <gmon2.h>

DISTINCT void compiled(void)
{
    gmon2_count_call((uintptr_t)__builtin_return_address(0), (uintptr_t)compiled);
}

static void check_entry(void *count, uintptr_t caller, uintptr_t callee)
{
    *(int *)count += caller > (uintptr_t)compiled && callee == (uintptr_t)compiled;
}

int main(void)
{
    call_times(compiled, 1000);
    moncontrol(0);
    call_times(compiled, 7);
    moncontrol(1);

    int count = 0;
    struct gmon2_callbacks callbacks = {.size = sizeof callbacks, .function_entry = check_entry};
    REQUIRE(gmon2_add_hook(&callbacks, &count) == 0);
    call_times(compiled, 10);
    REQUIRE(count == 10);
}
