/* Where a writer's bytes go: a file, memory, or another writer. After a failure a sink drops all
 * that follows, so that writers check once, at the end. */
#ifndef GMON2_SINK_H
#define GMON2_SINK_H

#include <stddef.h>
#include <stdint.h>

struct sink {
    uint8_t *bytes;
    size_t used, capacity;
    /* Makes room in a full buffer. Returns 0 or a negative errno. */
    int (*drain)(struct sink *sink);
    int error;
    union {
        int descriptor;
        struct sink *next;
    };
};

/* A memory sink that holds nothing. */
extern const struct sink empty_sink;

void sink_put_slowly(struct sink *sink, const void *bytes, size_t size);

static inline void sink_put(struct sink *sink, const void *bytes, size_t size)
{
    if (size <= sink->capacity - sink->used && size) {
        __builtin_memcpy(sink->bytes + sink->used, bytes, size);
        sink->used += size;
    } else {
        sink_put_slowly(sink, bytes, size);
    }
}

static inline void sink_fail(struct sink *sink, int error)
{
    if (!sink->error)
        sink->error = error;
}

/* All file sinks share one buffer, so only one is in use at a time. */
struct sink sink_to_file(int descriptor);

/* Returns the first error. Not for memory sinks. */
int sink_flush(struct sink *sink);

/* Empties a memory sink, or makes one out of a zeroed sink. */
void sink_begin_in_memory(struct sink *sink);
void sink_release_memory(struct sink *sink);

/* Appends the rest of a file to a memory sink. */
void sink_read_file(struct sink *sink, int descriptor);

#endif
