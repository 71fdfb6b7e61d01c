/* What C needs of hooks.S. */
#ifndef GMON2_X86_64_HOOKS_H
#define GMON2_X86_64_HOOKS_H

#include "os/compiler.h"

#include <stdint.h>
#include <string.h>

/* Under their exported names, these may have the address of a PLT entry. */
HIDDEN void own_mcount(void);
HIDDEN void own_fentry(void);

HIDDEN void tap_hook(void);
HIDDEN void leave_hook(void);

/* The hook that is exported under this name, or 0. */
static inline uintptr_t hook_named(const char *name)
{
    if (strcmp(name, "mcount") == 0 || strcmp(name, "_mcount") == 0)
        return (uintptr_t)own_mcount;
    return strcmp(name, "__fentry__") == 0 ? (uintptr_t)own_fentry : 0;
}

#endif
