/* The web page of gmon2 flame: page.html, style.css and script/, with a profile's data in it. */
#ifndef EXPORTS_FLAME_PAGE_H
#define EXPORTS_FLAME_PAGE_H

#include "model/waits.h"
#include "reports/sources.h"
#include "symbols/symbolizer.h"

struct page_run {
    struct symbolizer *symbolizer;
    const char *files;   /* as the page names it */
    uint64_t unselected; /* the time that --thread and --region left out */
};

struct page_request {
    struct page_run run, old; /* old has no symbolizer unless two profiles are compared */
    const char *thread, *region;
    struct sources *sources; /* NULL leaves the source out */
    bool holds_inlined;

    /* The view when the address says nothing. */
    bool opens_inlined, opens_elapsed;
    wait_reasons opens_without;
};

GString *flame_page(const struct page_request *request);

#endif
