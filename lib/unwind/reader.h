/* Reads DWARF's number formats from memory that may hold anything. */
#ifndef GMON2_UNWIND_READER_H
#define GMON2_UNWIND_READER_H

#include "memory.h"

/* After one read has failed all do, so one check at the end is enough. */
struct reader {
    struct checked_memory *memory;
    uintptr_t at, end;
    bool failed;
};

/* The DW_EH_PE values: a format, and what the number is relative to. */
enum pointer_encoding {
    POINTER_WORD = 0x00,
    POINTER_ULEB = 0x01,
    POINTER_U16 = 0x02,
    POINTER_U32 = 0x03,
    POINTER_U64 = 0x04,
    POINTER_SLEB = 0x09,
    POINTER_S16 = 0x0a,
    POINTER_S32 = 0x0b,
    POINTER_S64 = 0x0c,
    POINTER_FORMAT_MASK = 0x0f,
    POINTER_FROM_ITSELF = 0x10,
    POINTER_FROM_TABLE = 0x30,
};

static inline struct reader reader_at(struct checked_memory *memory, uintptr_t address)
{
    return (struct reader){memory, address, UINTPTR_MAX, false};
}

static inline bool reader_has_more(const struct reader *reader)
{
    return !reader->failed && reader->at < reader->end;
}

static inline bool reader_skip(struct reader *reader, uint64_t size)
{
    if (reader->failed || size > reader->end - reader->at)
        reader->failed = true;
    else
        reader->at += size;
    return !reader->failed;
}

static inline uint64_t reader_unsigned(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    if (reader_skip(reader, size))
        reader->failed = !checked_read(reader->memory, reader->at - size, size, &value);
    return value;
}

/* Makes the reader end after this many more bytes. */
void reader_limit(struct reader *reader, uint64_t size);

int64_t reader_signed(struct reader *reader, size_t size);
uint64_t reader_uleb(struct reader *reader);
int64_t reader_sleb(struct reader *reader);
uintptr_t reader_pointer(struct reader *reader, unsigned encoding);

#endif
