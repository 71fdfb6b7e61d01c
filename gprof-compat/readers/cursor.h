/* Reads integers of a target's width and byte order. Past the end it gives zeros. */
#ifndef READERS_CURSOR_H
#define READERS_CURSOR_H

#include "model/profile.h"

struct cursor {
    const uint8_t *data;
    size_t size, at;
    struct gmon_layout layout;
    bool ran_out;
};

/* The likeliest first. */
enum { LAYOUT_COUNT = 4 };

static inline struct cursor cursor_in_layout(const uint8_t *data, size_t size, unsigned number)
{
    return (struct cursor){data, size, .layout = {number % 2 ? 4 : 8, number >= 2}};
}

static inline const uint8_t *take_bytes(struct cursor *in, uint64_t size)
{
    if (in->ran_out || size > in->size - in->at) {
        in->ran_out = true;
        return NULL;
    }
    in->at += size;
    return in->data + in->at - size;
}

static inline uint64_t take_integer(struct cursor *in, unsigned size)
{
    const uint8_t *bytes = take_bytes(in, size);
    uint64_t value = 0;
    for (unsigned i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[in->layout.big_endian ? i : size - 1 - i];
    return value;
}

static inline uint64_t take_pointer(struct cursor *in)
{
    return take_integer(in, in->layout.pointer_size);
}

#endif
