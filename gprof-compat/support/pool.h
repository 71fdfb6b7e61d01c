/* Many small blocks that are freed together. */
#ifndef SUPPORT_POOL_H
#define SUPPORT_POOL_H

#include <stddef.h>

struct objalloc *pool_new(void);
void pool_free(struct objalloc *pool);

/* Not zeroed, and never NULL. */
void *pool_allocate(struct objalloc *pool, size_t size);

/* Frees a block and all that came after it. */
void pool_rewind(struct objalloc *pool, void *block);

#endif
