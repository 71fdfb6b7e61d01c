/* Stacks and calls by function and line, in the tables that script/profile.js describes. */
#ifndef EXPORTS_FLAME_TABLES_H
#define EXPORTS_FLAME_TABLES_H

#include "comparison/comparison.h"
#include "exports/flame/page.h"

/* Rows refer to each other by their place in a catalog. */
enum { NO_ROW = -1 };

enum page_time { PAGE_CPU, PAGE_ELAPSED, PAGE_TIMES };

struct page_function {
    const void *key; /* the function or, in a comparison, its identity */
    const struct function *function;
    int32_t file, line;   /* where it begins */
    bool is_uncounted[2]; /* in the OLD and the NEW profile */
    bool has_own_code;    /* it is not only seen inlined */
    const struct change *changes[PAGE_TIMES];
};

struct page_labels {
    const struct labels *labels;
    bool is_old;
};

struct page_site {
    int32_t function, file, line;
    int32_t outer; /* the site that it was inlined into */
};

struct page_node {
    int32_t parent, site;
};

struct page_sample {
    struct {
        int32_t labels, node;
    } key;
    uint64_t amount;
};

struct page_call {
    struct {
        int32_t labels, site, callee;
    } key;
    uint64_t count;
};

struct page_tables {
    struct catalog files; /* interned paths */
    struct catalog functions, labels, sites, nodes, samples, calls;
    struct comparison *comparisons[PAGE_TIMES]; /* as gmon2 diff makes them, or NULL */
};

/* Moves each profile's waits into its samples. The page tells them apart by their labels. */
void page_tables_fill(struct page_tables *tables, const struct page_request *request);
void page_tables_clear(struct page_tables *tables);

#endif
