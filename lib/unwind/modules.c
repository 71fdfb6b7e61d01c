#include "modules.h"

#include "executable.h"
#include "unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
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

#ifdef DLFO_EH_SEGMENT_TYPE /* glibc 2.35 and later */

static uintptr_t header_from_loader(struct checked_memory *memory, uintptr_t address)
{
    (void)memory;
    struct dl_find_object object;
    return _dl_find_object((void *)address, &object) == 0 ? (uintptr_t)object.dlfo_eh_frame : 0;
}

/* Lazy binding takes much stack, so it must not be left to the first signal. */
static void meet_loader(const struct dl_phdr_info *image)
{
    header_from_loader(NULL, (uintptr_t)image->dlpi_phdr);
}

#else

/* The list of modules that the loader keeps for debuggers. */
static const volatile struct r_debug *loader;

static uintptr_t header_from_loader(struct checked_memory *memory, uintptr_t address)
{
    if (!loader || loader->r_state == RT_DELETE)
        return 0;
    uintptr_t nearest = 0;
    for (uintptr_t module = (uintptr_t)loader->r_map; module && checked_spend(memory, 1);
         module = CHECKED_MEMBER(memory, module, struct link_map, l_next)) {
        uintptr_t base = CHECKED_MEMBER(memory, module, struct link_map, l_addr);
        if (base <= address && base > nearest)
            nearest = base;
    }
    return header_in_image(memory, nearest, address);
}

static void meet_loader(const struct dl_phdr_info *image)
{
    for (unsigned i = 0; i < image->dlpi_phnum; i++) {
        if (image->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *item = (const void *)(image->dlpi_addr + image->dlpi_phdr[i].p_vaddr);
        for (; item->d_tag != DT_NULL; item++)
            if (item->d_tag == DT_DEBUG)
                loader = (const struct r_debug *)item->d_un.d_ptr;
    }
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

static int learn_first_module(struct dl_phdr_info *image, size_t size, void *through_executable)
{
    (void)size;
    executable_learn(image, *(bool *)through_executable);
    meet_loader(image);
    return 1;
}

void unwind_prepare(bool through_executable)
{
    int saved_errno = errno;
    vdso = getauxval(AT_SYSINFO_EHDR);
    dl_iterate_phdr(learn_first_module, &through_executable);
    errno = saved_errno;
}
