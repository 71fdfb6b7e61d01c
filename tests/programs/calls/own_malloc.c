/* The program's allocator is profiled, and is not reentrant. */
#include "many_arcs.h"

#include <stdatomic.h>

enum { HEADER = 16 };

static _Alignas(HEADER) char arena[1 << 22];
static atomic_size_t used;
static _Thread_local volatile int inside, allocations;

EMPTY_FUNCTION(while_allocating)

DISTINCT void *malloc(size_t size)
{
    if (inside++)
        abort();
    allocations++;
    while_allocating();
    size_t offset = atomic_fetch_add(&used, (size / HEADER + 2) * HEADER);
    if (used > sizeof arena)
        abort();
    memcpy(arena + offset, &size, sizeof size);
    inside--;
    return arena + offset + HEADER;
}

DISTINCT void free(void *block)
{
    (void)block;
}

DISTINCT void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

DISTINCT void *realloc(void *block, size_t size)
{
    size_t old_size = 0;
    void *moved = malloc(size);
    if (block) {
        memcpy(&old_size, (char *)block - HEADER, sizeof old_size);
        memcpy(moved, block, old_size < size ? old_size : size);
    }
    return moved;
}

DISTINCT void *allocate(void *argument)
{
    int before = allocations;
    for (int i = 0; i < 500; i++)
        free(malloc(8));
    walk_arcs(0, 32);
    REQUIRE(allocations == before + 500);
    return argument;
}

int main(void)
{
    allocate(NULL);
    join_thread(start_thread(allocate, NULL));
    return 0;
}
