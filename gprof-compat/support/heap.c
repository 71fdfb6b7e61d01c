#include "support/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/messages.h"

/* Making the message takes a little memory, which a failed large request leaves. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *message, void *data)
{
    if (strstr(message, "failed to allocate"))
        fatal("out of memory");
    g_log_default_handler(domain, level, message, data);
}

void heap_prepare(void)
{
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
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
