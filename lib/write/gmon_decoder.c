#include "gmon_decoder.h"

#include <string.h>

/* 0 if no whole record starts at the offset. */
static size_t record_size(const struct sink *file, size_t offset)
{
    if (offset >= file->used)
        return 0;
    size_t left = file->used - offset;
    const struct gmon_histogram *head = (const void *)(file->bytes + offset);
    const struct gmon_basic_block *block = (const void *)head;
    uint64_t size = 0;
    if (head->tag == GMON_ARC)
        size = sizeof(struct gmon_arc);
    else if (head->tag == GMON_BASIC_BLOCKS && left >= sizeof *block && block->block_count == 1)
        size = sizeof *block;
    else if (head->tag == GMON_HISTOGRAM && left >= sizeof *head)
        size = sizeof *head + (uint64_t)head->bin_count * sizeof(uint16_t);
    return size <= left ? size : 0;
}

bool gmon_read_header(const struct sink *file, struct gmon_header *header)
{
    size_t offset = sizeof *header;
    for (size_t size; (size = record_size(file, offset));)
        offset += size;
    if (offset != file->used)
        return false;
    memcpy(header, file->bytes, sizeof *header);
    return memcmp(header->magic, "gmon", 4) == 0 && header->version == GMON_VERSION;
}

static void replay_histogram(const struct gmon_histogram *head, int64_t weight_per_count,
                             struct gmon_encoder *encoder)
{
    const uint8_t *bins = (const uint8_t *)(head + 1);
    for (size_t i = 0; i < head->bin_count; i++) {
        uint16_t count;
        __builtin_memcpy(&count, bins + i * sizeof count, sizeof count);
        if (count)
            gmon_add_weight(encoder, head->low + i * GMON_BYTES_PER_BIN, count * weight_per_count);
    }
}

void gmon_replay(const struct sink *file, int tag, int sign, struct gmon_encoder *encoder)
{
    size_t offset = sizeof(struct gmon_header);
    for (size_t size; (size = record_size(file, offset)); offset += size) {
        const void *record = file->bytes + offset;
        const struct gmon_arc *arc = record;
        const struct gmon_basic_block *block = record;
        if (arc->tag != tag)
            continue;
        if (tag == GMON_ARC)
            gmon_add_arc(encoder, arc->caller, arc->callee, sign * (int64_t)arc->count);
        else if (tag == GMON_BASIC_BLOCKS)
            gmon_add_basic_block(encoder, block->address, sign * (int64_t)block->count);
        else
            replay_histogram(record, sign * (int64_t)encoder->format.weight_per_count, encoder);
    }
}
