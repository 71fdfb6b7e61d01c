/* The page's large tables as JSON. They go by column, which a browser parses fastest. */
#ifndef EXPORTS_FLAME_COLUMNS_H
#define EXPORTS_FLAME_COLUMNS_H

#include <json.h>

#include "exports/flame/tables.h"

/* Adds modules, functions, sites, nodes, samples, calls and causes. */
void add_columns(json_object *root, const struct page_tables *tables);

#endif
