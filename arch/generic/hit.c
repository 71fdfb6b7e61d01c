#include "hit.h"

void hook_count(uintptr_t caller, uintptr_t callee)
{
    if (hook_is_on() && !count_known_arc(caller, callee))
        hook_missed(caller, callee);
}
