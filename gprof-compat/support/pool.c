#include "support/pool.h"

#include "support/iberty.h"
#include "support/messages.h"

static void *checked(void *memory)
{
    if (!memory)
        fatal("out of memory");
    return memory;
}

struct objalloc *pool_new(void)
{
    return checked(objalloc_create());
}

void pool_free(struct objalloc *pool)
{
    objalloc_free(pool);
}

void *pool_allocate(struct objalloc *pool, size_t size)
{
    return checked(objalloc_alloc(pool, size));
}

void pool_rewind(struct objalloc *pool, void *block)
{
    objalloc_free_block(pool, block);
}
