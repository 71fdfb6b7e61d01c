#ifndef GMON2_HOOK_H
#define GMON2_HOOK_H

#include <stdint.h>

/* Where a hook's stub goes when its probe finds nothing: a new arc, a new thread, a paused one, or
 * the first call of all. Keeps errno and the vector registers, and needs little stack. */
void hook_missed(uintptr_t caller, uintptr_t callee);

#endif
