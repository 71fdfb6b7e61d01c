/* Reads the memory of another process, by the ID of any of its threads. */
#ifndef WATCH_REMOTE_MEMORY_H
#define WATCH_REMOTE_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Returns how many bytes it got before unreadable memory began. */
size_t remote_read_some(pid_t thread, uintptr_t address, void *bytes, size_t size);

static inline bool remote_read(pid_t thread, uintptr_t address, void *bytes, size_t size)
{
    return remote_read_some(thread, address, bytes, size) == size;
}

/* 0 if it cannot be read. */
static inline uintptr_t remote_pointer(pid_t thread, uintptr_t address)
{
    uintptr_t value = 0;
    return remote_read(thread, address, &value, sizeof value) ? value : 0;
}

/* A seccomp filter may forbid this even where /proc is open. */
bool remote_is_forbidden(pid_t thread, uintptr_t address);

/* A copy of the part of a stack that was last asked for. It starts with size 0. */
struct stack_copy {
    pid_t thread;
    uintptr_t start;
    size_t size;
    uint8_t bytes[8192];
};

bool stack_word(struct stack_copy *copy, uintptr_t address, uintptr_t *word);

#endif
