/* An ELF file as it lies in memory, read by its program headers. */
#ifndef GMON2_IMAGE_H
#define GMON2_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct image {
    const char *path;
    uintptr_t bias; /* run-time address less link-time address */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uintptr_t code_start, code_end; /* run-time addresses that span all segments of code */
};

#define FOR_EACH_SEGMENT(segment, image)                                                           \
    for (const ElfW(Phdr) * (segment) = (image)->segments;                                         \
         (segment) < (image)->segments + (image)->segment_count; (segment)++)

static inline bool is_code_segment(const ElfW(Phdr) * segment)
{
    return segment->p_type == PT_LOAD && segment->p_flags & PF_X;
}

static inline bool image_holds_code(const struct image *image, uintptr_t address)
{
    return address >= image->code_start && address < image->code_end;
}

/* Once at start-up, before image_write_word. */
void images_prepare(void);

/* Sets code_start and code_end from the segments. */
void image_find_code(struct image *image);

/* The entries of the dynamic section, up to one with DT_NULL. NULL if there is none. */
const ElfW(Dyn) * image_dynamic_section(const struct image *image);

/* 0 if the dynamic section lacks the tag. */
uintptr_t image_dynamic_value(const struct image *image, int tag);

/* Also writes where the loader has made the page read-only. False if the kernel refuses. */
bool image_write_word(const struct image *image, uintptr_t *place, uintptr_t value);

/* Returns the size of the note's content, 0 if there is none. The owner is padded with NULs. */
size_t image_note(const struct image *image, const char owner[4], unsigned type,
                  const unsigned char **bytes);

#endif
