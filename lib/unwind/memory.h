/* Reads that cannot fault: the kernel is asked about each page, once in each walk. */
#ifndef GMON2_UNWIND_MEMORY_H
#define GMON2_UNWIND_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CHECKED_PAGE_SIZE = 4096, /* divides every page size of Linux */
    CHECKED_PAGE_SLOTS = 64,
};

struct checked_memory {
    uint64_t slots_in_use;
    uintptr_t readable_pages[CHECKED_PAGE_SLOTS];
    long work_left; /* in decoded instructions */
};

/* Forgets all pages, since any may have been unmapped, and renews the allowance of work. */
static inline void checked_begin(struct checked_memory *memory, long work)
{
    memory->slots_in_use = 0;
    memory->work_left = work;
}

static inline bool checked_spend(struct checked_memory *memory, long work)
{
    memory->work_left -= work;
    return memory->work_left >= 0;
}

bool checked_probe(struct checked_memory *memory, uintptr_t address);

static inline bool checked_readable(struct checked_memory *memory, uintptr_t address)
{
    uintptr_t page = address / CHECKED_PAGE_SIZE;
    unsigned slot = page % CHECKED_PAGE_SLOTS;
    return ((memory->slots_in_use >> slot & 1) && memory->readable_pages[slot] == page) ||
           checked_probe(memory, address);
}

/* Reads an unsigned number of 1, 2, 4 or 8 bytes at any alignment. */
static inline __attribute__((no_sanitize_address)) bool
checked_read(struct checked_memory *memory, uintptr_t address, size_t size, uint64_t *value)
{
    typedef uint16_t __attribute__((aligned(1), may_alias)) loose16;
    typedef uint32_t __attribute__((aligned(1), may_alias)) loose32;
    typedef uint64_t __attribute__((aligned(1), may_alias)) loose64;

    bool straddles = address % CHECKED_PAGE_SIZE + size > CHECKED_PAGE_SIZE;
    if (!checked_readable(memory, address) ||
        (straddles && !checked_readable(memory, address + size - 1)))
        return false;
    /* NOLINTBEGIN(clang-analyzer-core.NullDereference): page 0 is never readable */
    *value = size == 8   ? *(const loose64 *)address
             : size == 4 ? *(const loose32 *)address
             : size == 2 ? *(const loose16 *)address
                         : *(const uint8_t *)address;
    /* NOLINTEND(clang-analyzer-core.NullDereference) */
    return true;
}

static inline bool checked_word(struct checked_memory *memory, uintptr_t address, uintptr_t *word)
{
    uint64_t value;
    if (!checked_read(memory, address, sizeof *word, &value))
        return false;
    *word = value;
    return true;
}

/* A member of a structure in unknown memory, or 0 if it cannot be read. */
#define CHECKED_MEMBER(memory, address, type, member)                                              \
    checked_or_zero(memory, (address) + offsetof(type, member),                                    \
                    sizeof(__typeof__(((type *)0)->member)))

uint64_t checked_or_zero(struct checked_memory *memory, uintptr_t address, size_t size);

#endif
