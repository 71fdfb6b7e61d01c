#include "image_identity.h"

#include "hash.h"
#include "layout_id.h"

#include <string.h>

static size_t image_build_id(const struct image *image, const unsigned char **bytes)
{
    size_t size = image_note(image, "GNU", NT_GNU_BUILD_ID, bytes);
    return size <= BUILD_ID_MAX_SIZE ? size : 0;
}

static uint64_t layout_id_of(const struct image *image)
{
    uint64_t id = 0;
    FOR_EACH_SEGMENT(segment, image) {
        if (is_code_segment(segment))
            id = layout_id_add(layout_id_add(id, segment->p_vaddr), segment->p_memsz);
    }
    FOR_EACH_SEGMENT(segment, image) {
        if (segment->p_type == PT_GNU_EH_FRAME)
            id = layout_id_add_bytes(id, (const void *)(image->bias + segment->p_vaddr),
                                     segment->p_memsz);
    }
    return id;
}

void image_add_build_id(struct text *text, const struct image *image)
{
    const unsigned char *build_id = NULL;
    size_t size = image_build_id(image, &build_id);
    for (size_t i = 0; i < size; i++)
        text_add_digits(text, build_id[i], 16, 2);
    if (!size) {
        text_add(text, LAYOUT_ID_PREFIX);
        text_add_digits(text, layout_id_of(image), 16, 16);
    }
}

uint64_t image_identity(const struct image *image)
{
    const unsigned char *build_id = NULL;
    size_t size = image_build_id(image, &build_id);
    uint64_t hash = hash_bytes(image->code_end - image->bias, image->path, strlen(image->path));
    return hash_bytes(hash, build_id, size);
}
