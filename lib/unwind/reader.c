#include "reader.h"

void reader_limit(struct reader *reader, uint64_t size)
{
    if (size > reader->end - reader->at)
        reader->failed = true;
    else
        reader->end = reader->at + size;
}

static int64_t extend_sign(uint64_t value, unsigned bits)
{
    uint64_t sign = (uint64_t)1 << (bits < 64 ? bits - 1 : 63);
    return (int64_t)((value ^ sign) - sign);
}

int64_t reader_signed(struct reader *reader, size_t size)
{
    return extend_sign(reader_unsigned(reader, size), 8 * size);
}

static uint64_t read_leb(struct reader *reader, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = reader_unsigned(reader, 1);
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed ? (uint64_t)extend_sign(value, shift + 7) : value;
    }
    reader->failed = true;
    return 0;
}

uint64_t reader_uleb(struct reader *reader)
{
    return read_leb(reader, false);
}

int64_t reader_sleb(struct reader *reader)
{
    return (int64_t)read_leb(reader, true);
}

uintptr_t reader_pointer(struct reader *reader, unsigned encoding)
{
    uintptr_t base = encoding & POINTER_FROM_ITSELF ? reader->at : 0;
    unsigned format = encoding & ~POINTER_FROM_ITSELF;
    switch (format) {
    case POINTER_WORD:
        return base + reader_unsigned(reader, sizeof(uintptr_t));
    case POINTER_ULEB:
        return base + reader_uleb(reader);
    case POINTER_SLEB:
        return base + reader_sleb(reader);
    case POINTER_U16:
    case POINTER_U32:
    case POINTER_U64:
        return base + reader_unsigned(reader, 2 << (format - POINTER_U16));
    case POINTER_S16:
    case POINTER_S32:
    case POINTER_S64:
        return base + reader_signed(reader, 2 << (format - POINTER_S16));
    default:
        reader->failed = true;
        return 0;
    }
}
