#include "support/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

void heap_prepare(void)
{
#ifdef __GLIBC__
    /* Only address space is taken. The limits make malloc take it from the heap, and keep it. */
    enum { SIZE = 24 << 20, HUGE_PAGE = 2 << 20 };
    if (!mallopt(M_MMAP_THRESHOLD, SIZE + 4 * HUGE_PAGE) || !mallopt(M_TRIM_THRESHOLD, 2 * SIZE))
        return;
    void *start = aligned_alloc(HUGE_PAGE, SIZE);
    if (start)
        madvise(start, SIZE, MADV_HUGEPAGE);
    free(start);
#endif
}
