/* Stands in for support/pool.c with a malloc for each block, so that AddressSanitizer sees them. */
#include "support/pool.h"

#include <glib.h>

struct objalloc {
    GQueue blocks;
};

struct objalloc *pool_new(void)
{
    return g_new0(struct objalloc, 1);
}

void pool_free(struct objalloc *pool)
{
    g_queue_clear_full(&pool->blocks, g_free);
    g_free(pool);
}

void *pool_allocate(struct objalloc *pool, size_t size)
{
    g_queue_push_tail(&pool->blocks, g_malloc(MAX(size, 1)));
    return g_queue_peek_tail(&pool->blocks);
}

void pool_rewind(struct objalloc *pool, void *block)
{
    while (g_queue_peek_tail(&pool->blocks) != block)
        g_free(g_queue_pop_tail(&pool->blocks));
    g_free(g_queue_pop_tail(&pool->blocks));
}
