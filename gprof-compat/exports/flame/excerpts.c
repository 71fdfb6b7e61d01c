#include "exports/flame/excerpts.h"

#include "annotation/runs.h"
#include "reports/json.h"
#include "support/order.h"

enum {
    CONTEXT_LINES = 3,     /* as in script/source.js */
    MAX_FOLDED_LINES = 200 /* a longer cold stretch stays out, and cannot be unfolded */
};

/* A line that has time or calls, or begins a function. */
struct anchor {
    int32_t file, function, line;
};

static int compare_anchors(const void *first, const void *second)
{
    const struct anchor *a = first, *b = second;
    if (a->file != b->file)
        return ORDER(a->file, b->file);
    return a->function != b->function ? ORDER(a->function, b->function) : ORDER(a->line, b->line);
}

static void add_anchor(GArray *anchors, struct anchor anchor)
{
    if (anchor.file != NO_ROW)
        g_array_append_val(anchors, anchor);
}

static GArray *sorted_anchors(const struct page_tables *tables)
{
    GArray *anchors = g_array_new(FALSE, FALSE, sizeof(struct anchor));
    CATALOG_EACH(const struct page_site, site, &tables->sites) {
        add_anchor(anchors, (struct anchor){site->file, site->function, site->line});
    }
    CATALOG_EACH(const struct page_function, entry, &tables->functions) {
        int32_t row = (int32_t)catalog_index(entry);
        add_anchor(anchors, (struct anchor){entry->file, row, entry->line});
    }
    g_array_sort(anchors, compare_anchors);
    return anchors;
}

static void add_lines(json_object *lines, const struct source *source, int64_t first, int64_t last)
{
    for (int64_t number = MAX(first, 1); number <= MIN(last, source->lines->len); number++) {
        g_autofree char *key = g_strdup_printf("%" G_GINT64_FORMAT, number);
        if (!json_object_object_get_ex(lines, key, NULL))
            json_object_object_add(lines, key, json_text(source_line(source, number)));
    }
}

/* previous is the anchor before this one, if there is one. */
static void add_excerpt(json_object *file, const struct source *source, const struct anchor *anchor,
                        const struct anchor *previous)
{
    int64_t first = (int64_t)anchor->line - CONTEXT_LINES;
    if (previous && previous->file == anchor->file && previous->function == anchor->function &&
        first - previous->line <= MAX_FOLDED_LINES)
        first = previous->line;
    add_lines(json_object_object_get(file, "lines"), source, first,
              (int64_t)anchor->line + CONTEXT_LINES);
    if (source->warning)
        json_object_object_add(file, "problem", json_text(source->warning));
}

json_object *excerpts_as_json(const struct page_tables *tables, struct sources *sources)
{
    json_object *files = json_object_new_array();
    CATALOG_EACH(const char *const, path, &tables->files) {
        json_object *file = json_object_new_object();
        json_object_object_add(file, "path", json_text(*path));
        json_object_object_add(file, "isSystem", json_object_new_boolean(is_system_path(*path)));
        json_object_object_add(file, "problem", NULL);
        json_object_object_add(file, "lines", json_object_new_object());
        json_object_array_add(files, file);
    }
    if (!sources)
        return files;

    g_autoptr(GArray) anchors = sorted_anchors(tables);
    for (guint i = 0; i < anchors->len; i++) {
        const struct anchor *anchor = &g_array_index(anchors, struct anchor, i);
        const char *const *path = tables->files.values->pdata[anchor->file];
        const struct page_function *entry = tables->functions.values->pdata[anchor->function];
        add_excerpt(json_object_array_get_idx(files, anchor->file),
                    sources_find(sources, *path, entry->function->binary), anchor,
                    i ? anchor - 1 : NULL);
    }
    return files;
}

void add_line_runs(json_object *files, const struct page_tables *tables,
                   struct symbolizer *symbolizer)
{
    const struct catalog *all = count_runs(symbolizer);
    if (!all)
        return;
    for (size_t i = 0; i < json_object_array_length(files); i++)
        json_object_object_add(json_object_array_get_idx(files, i), "runs",
                               json_object_new_object());
    CATALOG_EACH(const struct line_runs, line, all) {
        const void *path = catalog_find(&tables->files, &line->key.file, sizeof line->key.file);
        if (!path)
            continue;
        json_object *file = json_object_array_get_idx(files, catalog_index(path));
        g_autofree char *number = g_strdup_printf("%zu", line->key.line);
        g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, line->runs);
        json_object_object_add(json_object_object_get(file, "runs"), number, json_text(digits));
    }
}
