#include "loader.h"

#include "kernel.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>

struct image executable_image;
uintptr_t executable_entry;

#define FOR_EACH_SEGMENT(segment, image)                                                           \
    for (const ElfW(Phdr) * (segment) = (image)->segments;                                         \
         (segment) < (image)->segments + (image)->segment_count; (segment)++)

static void find_code(struct image *image)
{
    image->code_start = image->code_end = image->code_file_offset = 0;
    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (!image->code_end) {
            image->code_start = image->bias + segment->p_vaddr;
            image->code_file_offset = segment->p_offset;
        }
        image->code_end = image->bias + segment->p_vaddr + segment->p_memsz;
    }
}

static int take_first_image(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size, (void)unused;
    executable_image.bias = first->dlpi_addr;
    executable_image.segments = first->dlpi_phdr;
    executable_image.segment_count = first->dlpi_phnum;
    return 1;
}

void loader_prepare(void)
{
    static char path[PATH_MAX];

    dl_iterate_phdr(take_first_image, NULL);
    find_code(&executable_image);
    executable_entry = getauxval(AT_ENTRY);
    /* Read now: the link is gone after a chroot, or once the main thread has ended. */
    long length = KERNEL_CALL(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, sizeof path - 1);
    executable_image.path = length > 0 ? path : (const char *)getauxval(AT_EXECFN);
}

#ifdef __GLIBC__

static const struct link_map *find_library(uintptr_t address, uintptr_t *base)
{
    struct dl_find_object object;
    if (_dl_find_object((void *)address, &object) != 0)
        return NULL;
    *base = (uintptr_t)object.dlfo_map_start;
    return object.dlfo_link_map;
}

#else

/* musl never unloads a library, so the list that it keeps for debuggers is safe to walk. */
static const struct link_map *find_library(uintptr_t address, uintptr_t *base)
{
    const struct r_debug *list = (const void *)image_dynamic_value(&executable_image, DT_DEBUG);
    const struct link_map *nearest = NULL;
    for (const struct link_map *next = list ? list->r_map : NULL; next; next = next->l_next)
        if (next->l_addr && next->l_addr <= address && (!nearest || next->l_addr > *base)) {
            nearest = next;
            *base = next->l_addr;
        }
    return nearest;
}

#endif

uintptr_t library_base_at(uintptr_t address)
{
    uintptr_t base = 0;
    return find_library(address, &base) ? base : 0;
}

bool library_image_at(uintptr_t address, struct image *image)
{
    uintptr_t base = 0;
    const struct link_map *library = find_library(address, &base);
    const ElfW(Ehdr) *header = (const void *)base;
    if (!library || library->l_addr == executable_image.bias ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    image->path = library->l_name;
    image->bias = library->l_addr;
    image->segments = (const void *)(base + header->e_phoff);
    image->segment_count = header->e_phnum;
    find_code(image);
    return true;
}

uintptr_t image_dynamic_value(const struct image *image, int tag)
{
    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *item = (const void *)(image->bias + segment->p_vaddr);
        for (; item->d_tag != DT_NULL; item++)
            if (item->d_tag == tag)
                return item->d_un.d_val;
    }
    return 0;
}

size_t image_note(const struct image *image, const char owner[4], unsigned type,
                  const unsigned char **bytes)
{
    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type != PT_NOTE)
            continue;
        uintptr_t padding = segment->p_align == 8 ? 7 : 3;
        uintptr_t next = image->bias + segment->p_vaddr, end = next + segment->p_memsz;
        while (next + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)next;
            uintptr_t content = (next + sizeof *note + note->n_namesz + padding) & ~padding;
            next = (content + note->n_descsz + padding) & ~padding;
            if (content + note->n_descsz <= end && note->n_type == type && note->n_namesz == 4 &&
                memcmp(note + 1, owner, 4) == 0) {
                *bytes = (const unsigned char *)content;
                return note->n_descsz;
            }
        }
    }
    return 0;
}
