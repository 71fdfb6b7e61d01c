#include "arch.h"

#include "hooks.h"
#include "os/symbols.h"

#include <cpuid.h>

bool x86_has_xsave;

/* Non-PIE code reaches the hook through the PLT, and the lazy resolver destroys r10 and r11, which
 * are live there. So fill the hook's slot before the resolver is needed. */
static bool bind_if_hook(void *unused, const struct import *import)
{
    (void)unused;
    uintptr_t hook = import->is_for_plt ? hook_named(import->name) : 0;
    if (hook && in_executable(*import->slot))
        *import->slot = hook;
    return false;
}

void arch_prepare(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    x86_has_xsave = ecx & bit_OSXSAVE;
    image_search_imports(&executable_image, bind_if_hook, NULL);
}
