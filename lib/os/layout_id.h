/* What stands for the build ID of a binary that has none: a hash of where its functions lie. It
 * covers the address and size of each executable segment, then the bytes of .eh_frame_hdr. The
 * runtime takes them from memory and the command from the file, stripped or not. */
#ifndef GMON2_LAYOUT_ID_H
#define GMON2_LAYOUT_ID_H

#include <stddef.h>
#include <stdint.h>

/* Sixteen hex digits follow. */
#define LAYOUT_ID_PREFIX "layout-"

static inline uint64_t layout_id_add(uint64_t id, uint64_t number)
{
    id = (id + number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return id ^ id >> 32;
}

static inline uint64_t layout_id_add_bytes(uint64_t id, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        id = layout_id_add(id, bytes[i]);
    return id;
}

#endif
