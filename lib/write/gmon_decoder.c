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
    return memcmp(header->magic, GMON_COOKIE, GMON_COOKIE_SIZE) == 0 &&
           header->version == GMON_VERSION;
}

static bool read_bins(const struct gmon_histogram *head, gmon_count_reader *read, void *closure)
{
    const uint8_t *bins = (const uint8_t *)(head + 1);
    for (size_t i = 0; i < head->bin_count; i++) {
        uint16_t amount;
        __builtin_memcpy(&amount, bins + i * sizeof amount, sizeof amount);
        struct gmon_count count = {GMON_HISTOGRAM, head->low + i * GMON_BYTES_PER_BIN, 0, amount};
        if (amount && !read(closure, &count))
            return false;
    }
    return true;
}

static bool read_record(const void *record, gmon_count_reader *read, void *closure)
{
    const struct gmon_arc *arc = record;
    const struct gmon_basic_block *block = record;
    if (arc->tag == GMON_HISTOGRAM)
        return read_bins(record, read, closure);
    struct gmon_count count =
        arc->tag == GMON_ARC
            ? (struct gmon_count){GMON_ARC, arc->caller, arc->callee, arc->count}
            : (struct gmon_count){GMON_BASIC_BLOCKS, block->address, 0, block->count};
    return !count.amount || read(closure, &count);
}

bool gmon_read_counts(const struct sink *file, gmon_count_reader *read, void *closure)
{
    size_t offset = sizeof(struct gmon_header);
    for (size_t size; (size = record_size(file, offset)); offset += size)
        if (!read_record(file->bytes + offset, read, closure))
            return false;
    return true;
}
