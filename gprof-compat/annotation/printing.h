/* Prints annotations with their source. */
#ifndef ANNOTATION_PRINTING_H
#define ANNOTATION_PRINTING_H

#include "annotation/excerpt.h"
#include "annotation/runs.h"
#include "reports/sources.h"
#include "symbols/captions.h"

struct annotated_source {
    struct symbolizer *symbolizer;
    GPtrArray *annotations;
    size_t left_out; /* further functions that were asked for */
    struct captions *captions;
    struct sources *sources;
    const struct catalog *runs; /* of struct line_runs; NULL if no blocks were counted */
    double least_percent;
    bool full_names;
};

/* NULL if the line has no block. */
static inline const struct line_runs *runs_of_line(const struct annotated_source *annotated,
                                                   const char *file, size_t line)
{
    struct line_runs wanted = {.key = {file, line}};
    return annotated->runs ? catalog_find(annotated->runs, &wanted, sizeof wanted.key) : NULL;
}

static inline const struct source *source_of_listing(const struct annotated_source *annotated,
                                                     const struct listing *listing)
{
    return sources_find(annotated->sources, listing->key.file,
                        listing->key.annotation->function->binary);
}

GString *annotations_as_text(const struct annotated_source *annotated);
GString *annotations_as_json(const struct annotated_source *annotated);

#endif
