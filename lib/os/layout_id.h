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

/* A gmon file's header has room for 16 bits of a build ID or layout ID, which is given as text.
 * They lie in the low half of its mark, above a tag that tells them from what others put there. */
enum { BUILD_STAMP_TAG = 0xb1d5, BUILD_STAMP_SHIFT = 16 };

static inline uint32_t build_stamp(const char *id)
{
    uint64_t hash = 0;
    for (; *id; id++)
        hash = layout_id_add(hash, (unsigned char)*id);
    return (uint32_t)hash << BUILD_STAMP_SHIFT | BUILD_STAMP_TAG;
}

#endif
