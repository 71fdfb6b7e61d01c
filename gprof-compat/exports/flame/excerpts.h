/* The source that goes into the page: the sampled functions, not their whole files. */
#ifndef EXPORTS_FLAME_EXCERPTS_H
#define EXPORTS_FLAME_EXCERPTS_H

#include <json.h>

#include "exports/flame/tables.h"

/* A SourceFile of script/profile.js for each of the files. With no sources, they have no text. */
json_object *excerpts_as_json(const struct page_tables *tables, struct sources *sources);

/* Adds to those how often each line ran, if blocks were counted. */
void add_line_runs(json_object *files, const struct page_tables *tables,
                   struct symbolizer *symbolizer);

#endif
