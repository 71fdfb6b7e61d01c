#include "arch.h"

#include "os/loader.h"

#include <cpuid.h>
#include <string.h>

bool x86_has_xsave;

/* Under their exported names, these may have the address of the very PLT entry being bound. */
void own_mcount(void) __attribute__((visibility("hidden")));
void own_fentry(void) __attribute__((visibility("hidden")));

static uintptr_t hook_named(const char *name)
{
    if (strcmp(name, "mcount") == 0 || strcmp(name, "_mcount") == 0)
        return (uintptr_t)own_mcount;
    return strcmp(name, "__fentry__") == 0 ? (uintptr_t)own_fentry : 0;
}

/* glibc relocates the addresses in the dynamic section; musl does not. */
static const void *dynamic_table(const struct image *image, int tag)
{
    uintptr_t address = image_dynamic_value(image, tag);
    return (const void *)(address < image->bias ? address + image->bias : address);
}

/* Non-PIE code reaches the hook through the PLT, and the lazy resolver destroys r10 and r11, which
 * are live there. So fill the hook's slot before the resolver is needed. */
static void bind_hooks_now(const struct image *image)
{
    size_t count = image_dynamic_value(image, DT_PLTRELSZ) / sizeof(Elf64_Rela);
    const Elf64_Rela *relocations = dynamic_table(image, DT_JMPREL);
    const Elf64_Sym *symbols = dynamic_table(image, DT_SYMTAB);
    const char *names = dynamic_table(image, DT_STRTAB);
    for (const Elf64_Rela *next = relocations; next < relocations + count; next++) {
        if (ELF64_R_TYPE(next->r_info) != R_X86_64_JUMP_SLOT)
            continue;
        uintptr_t *slot = (uintptr_t *)(image->bias + next->r_offset);
        uintptr_t hook = hook_named(names + symbols[ELF64_R_SYM(next->r_info)].st_name);
        if (hook && in_executable(*slot))
            *slot = hook;
    }
}

void arch_prepare(void)
{
    unsigned eax, ebx, ecx, edx;
    __cpuid(1, eax, ebx, ecx, edx);
    x86_has_xsave = ecx & bit_OSXSAVE;
    bind_hooks_now(&executable_image);
}
