#include "image.h"

#include "kernel.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static uintptr_t page_size;

void images_prepare(void)
{
    page_size = getauxval(AT_PAGESZ);
}

void image_find_code(struct image *image)
{
    image->code_start = image->code_end = 0;
    FOR_EACH_SEGMENT(segment, image) {
        if (!is_code_segment(segment))
            continue;
        if (!image->code_end)
            image->code_start = image->bias + segment->p_vaddr;
        image->code_end = image->bias + segment->p_vaddr + segment->p_memsz;
    }
}

const ElfW(Dyn) * image_dynamic_section(const struct image *image)
{
    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type == PT_DYNAMIC)
            return (const void *)(image->bias + segment->p_vaddr);
    }
    return NULL;
}

uintptr_t image_dynamic_value(const struct image *image, int tag)
{
    for (const ElfW(Dyn) *item = image_dynamic_section(image); item && item->d_tag != DT_NULL;
         item++)
        if (item->d_tag == tag)
            return item->d_un.d_val;
    return 0;
}

static int protection_at(const struct image *image, uintptr_t address)
{
    int protection = PROT_NONE;
    FOR_EACH_SEGMENT(segment, image) {
        uintptr_t start = image->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= (start & -page_size) &&
            address < (end & -page_size))
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

bool image_write_word(const struct image *image, uintptr_t *place, uintptr_t value)
{
    uintptr_t page = (uintptr_t)place & -page_size;
    int protection = protection_at(image, (uintptr_t)place);
    bool is_protected = !(protection & PROT_WRITE);
    /* The page keeps its other rights meanwhile: code in it may be running. */
    if (protection == PROT_NONE ||
        (is_protected && KERNEL_CALL(SYS_mprotect, page, page_size, protection | PROT_WRITE) != 0))
        return false;
    __atomic_store_n(place, value, __ATOMIC_RELEASE);
    if (is_protected)
        KERNEL_CALL(SYS_mprotect, page, page_size, protection);
    return true;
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
