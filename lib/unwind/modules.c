#include "modules.h"

#include "executable.h"
#include "os/loader.h"
#include "unwind.h"

#include <dlfcn.h>
#include <sys/auxv.h>

static uintptr_t vdso;

/* The .eh_frame_hdr of the shared object loaded at `base`, if the address lies in it; else 0. */
static uintptr_t header_in_image(struct checked_memory *memory, uintptr_t base, uintptr_t address)
{
    for (unsigned i = 0; i < SELFMAG; i++)
        if (checked_or_zero(memory, base + i, 1) != (uint8_t)ELFMAG[i])
            return 0;
    uintptr_t segment = base + CHECKED_MEMBER(memory, base, ElfW(Ehdr), e_phoff);
    unsigned count = CHECKED_MEMBER(memory, base, ElfW(Ehdr), e_phnum);
    uintptr_t header = 0;
    bool holds_address = false;
    for (; count-- && checked_spend(memory, 1); segment += sizeof(ElfW(Phdr))) {
        unsigned type = CHECKED_MEMBER(memory, segment, ElfW(Phdr), p_type);
        uintptr_t start = base + CHECKED_MEMBER(memory, segment, ElfW(Phdr), p_vaddr);
        if (type == PT_GNU_EH_FRAME)
            header = start;
        if (type == PT_LOAD)
            holds_address |= address - start < CHECKED_MEMBER(memory, segment, ElfW(Phdr), p_memsz);
    }
    return holds_address ? header : 0;
}

#ifdef __GLIBC__

static uintptr_t header_from_loader(struct checked_memory *memory, uintptr_t address)
{
    (void)memory;
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? (uintptr_t)object.dlfo_eh_frame : 0;
}

uint32_t module_fingerprint(uintptr_t address)
{
    struct dl_find_object object;
    if (executable_index_for(address) || _dl_find_object((void *)address, &object) != 0)
        return 0;
    return (uintptr_t)object.dlfo_eh_frame * 0x9e3779b1U + (uintptr_t)object.dlfo_map_end;
}

#else

static uintptr_t header_from_loader(struct checked_memory *memory, uintptr_t address)
{
    return header_in_image(memory, library_base_at(address), address);
}

/* musl never unloads a library. */
uint32_t module_fingerprint(uintptr_t address)
{
    (void)address;
    return 0;
}

#endif

bool module_index_for(struct checked_memory *memory, uintptr_t address, struct frame_index *index)
{
    const struct frame_index *own = executable_index_for(address);
    if (own) {
        *index = *own;
        return true;
    }
    uintptr_t header = header_from_loader(memory, address);
    if (!header) /* a static program may have no loader to ask */
        header = header_in_image(memory, vdso, address);
    return header && frame_index_open(memory, header, index);
}

void unwind_prepare(void)
{
    vdso = getauxval(AT_SYSINFO_EHDR);
    executable_learn();
}
