/* Looks at a pprof file without unpacking it, which takes many times its size in memory. */
#include "readers/readers.h"

enum { VARINT, FIXED_64, LENGTH_DELIMITED, FIXED_32 = 5, TYPE_BITS = 3, TYPE_MASK = 7 };
enum { SAMPLE = 2, LOCATION = 4, COMMENT = 13, LAST_SHORT_FIELD = 15 };

/* Protocol buffers have no magic number, but their first byte names a field and its type. */
bool may_begin_pprof(const uint8_t *data, size_t size)
{
    unsigned field = size ? data[0] >> TYPE_BITS : 0, type = size ? data[0] & TYPE_MASK : 0;
    return field >= 1 && field <= LAST_SHORT_FIELD && (type == LENGTH_DELIMITED || type == VARINT);
}

static bool take_varint(const uint8_t **at, const uint8_t *end, uint64_t *value)
{
    enum { MORE = 0x80, BITS = 7 };
    *value = 0;
    for (unsigned shift = 0; *at < end && shift < 64; shift += BITS) {
        uint8_t byte = *(*at)++;
        *value |= (uint64_t)(byte & ~MORE) << shift;
        if (!(byte & MORE))
            return true;
    }
    return false;
}

/* Returns the field's number, or 0 if it is not whole. Leaves `at` at its `size` bytes. */
static uint64_t take_field(const uint8_t **at, const uint8_t *end, uint64_t *size)
{
    uint64_t key, value = 0;
    if (!take_varint(at, end, &key))
        return 0;
    unsigned type = key & TYPE_MASK;
    if (type == FIXED_64 || type == FIXED_32)
        value = type == FIXED_64 ? sizeof(uint64_t) : sizeof(uint32_t);
    else if ((type != VARINT && type != LENGTH_DELIMITED) || !take_varint(at, end, &value))
        return 0;
    *size = type == VARINT ? 0 : value;
    return *size <= (uint64_t)(end - *at) ? key >> TYPE_BITS : 0;
}

uint64_t count_pprof_entries(const uint8_t *data, size_t size)
{
    enum { LONGEST_USUAL_ITEM = 1 << 16, LEAST_BYTES_OF_LINE = 16 };
    uint64_t entries = 0, length = 0;
    for (const uint8_t *at = data, *end = data + size; at < end && entries <= MAX_ENTRIES;
         at += length) {
        uint64_t field = take_field(&at, end, &length);
        if (!field)
            return 0;
        entries++;
        /* These hold lists, in which each byte may be an entry. */
        if (field == COMMENT || (field == SAMPLE && length > LONGEST_USUAL_ITEM))
            entries += length;
        else if (field == LOCATION)
            entries += length / LEAST_BYTES_OF_LINE;
    }
    return entries;
}
