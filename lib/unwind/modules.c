#include "modules.h"

#include "executable.h"
#include "os/loader.h"
#include "unwind.h"

#include <sys/auxv.h>

static uintptr_t vdso;

struct segment_table {
    uintptr_t bias, first;
    unsigned count;
};

/* Of the shared object loaded at `base`. Empty if there is none. */
static struct segment_table table_of_image(struct checked_memory *memory, uintptr_t base)
{
    for (unsigned i = 0; i < SELFMAG; i++)
        if (checked_or_zero(memory, base + i, 1) != (uint8_t)ELFMAG[i])
            return (struct segment_table){0};
    uintptr_t first = base + CHECKED_MEMBER(memory, base, ElfW(Ehdr), e_phoff);
    return (struct segment_table){base, first, CHECKED_MEMBER(memory, base, ElfW(Ehdr), e_phnum)};
}

/* A static program may have no loader to ask about the vDSO. */
static struct segment_table table_for(struct checked_memory *memory, uintptr_t address)
{
    const struct image *own = &executable_image;
    struct library library;
    if (executable_index_for(address))
        return (struct segment_table){own->bias, (uintptr_t)own->segments, own->segment_count};
    return table_of_image(memory, library_at(address, &library) ? library.start : vdso);
}

/* Returns whether a segment of code holds the address. */
static bool find_segment(struct checked_memory *memory, struct segment_table table,
                         uintptr_t address, unsigned wanted_type, struct address_span *wanted)
{
    bool holds_address = false;
    for (uintptr_t at = table.first; table.count-- && checked_spend(memory, 1);
         at += sizeof(ElfW(Phdr))) {
        unsigned type = CHECKED_MEMBER(memory, at, ElfW(Phdr), p_type);
        if (type != wanted_type && type != PT_LOAD)
            continue;
        struct address_span span = {table.bias + CHECKED_MEMBER(memory, at, ElfW(Phdr), p_vaddr),
                                    CHECKED_MEMBER(memory, at, ElfW(Phdr), p_memsz)};
        if (type == wanted_type)
            *wanted = span;
        if (type == PT_LOAD && CHECKED_MEMBER(memory, at, ElfW(Phdr), p_flags) & PF_X)
            holds_address |= address_span_holds(span, address);
    }
    return holds_address;
}

struct address_span module_segment(struct checked_memory *memory, uintptr_t address, unsigned type)
{
    struct address_span span = {0, 0};
    if (!find_segment(memory, table_for(memory, address), address, type, &span))
        return (struct address_span){0, 0};
    return span;
}

bool module_holds(uintptr_t address)
{
    struct library library;
    return executable_index_for(address) || library_at(address, &library);
}

bool module_holds_code(struct checked_memory *memory, uintptr_t address)
{
    return executable_index_for(address) ||
           (module_holds(address) && module_segment(memory, address, PT_LOAD).size);
}

uint32_t module_fingerprint(struct checked_memory *memory, uintptr_t address)
{
    struct library library;
    if (executable_index_for(address))
        return 0;
    if (library_at(address, &library))
        return library.eh_frame_hdr * 0x9e3779b1U + library.end;
    enum { COMPARED_BYTES = 32 };
    uint64_t sum = 0;
    for (uintptr_t at = 0; at < COMPARED_BYTES; at += sizeof sum)
        sum = (sum + checked_or_zero(memory, address - sizeof sum + at, sizeof sum)) *
              UINT64_C(0x9e3779b97f4a7c15);
    return sum >> 32;
}

bool module_index_for(struct checked_memory *memory, uintptr_t address, struct frame_index *index)
{
    const struct frame_index *own = executable_index_for(address);
    if (own) {
        *index = *own;
        return true;
    }
    struct library library;
    uintptr_t header = library_at(address, &library) ? library.eh_frame_hdr : 0;
    if (!header)
        header = module_segment(memory, address, PT_GNU_EH_FRAME).start;
    return header && frame_index_open(memory, header, index);
}

void unwind_prepare(void)
{
    vdso = getauxval(AT_SYSINFO_EHDR);
    executable_learn();
}
