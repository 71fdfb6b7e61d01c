#include "annotation/excerpt.h"

#include "support/order.h"
#include "symbols/lambdas.h"
#include "symbols/system_code.h"

enum {
    NEIGHBOURS = 2,
    SHORTEST_FOLD = 3,
    INLINED_WEIGHT = 5, /* an inlined function needs this many times the share of a line */
};

static int compare_with_line(const void *number, const void *line)
{
    return ORDER(*(const size_t *)number, (*(struct annotated_line *const *)line)->key.number);
}

const struct annotated_line *listing_line(const struct listing *listing, size_t number)
{
    struct annotated_line **found =
        listing->lines->len ? bsearch(&number, listing->lines->pdata, listing->lines->len,
                                      sizeof(void *), compare_with_line)
                            : NULL;
    return found ? *found : NULL;
}

static bool is_hot(const struct annotation *annotation, const struct cost *cost, double percent)
{
    return 100 * (double)cost->total >= percent * (double)annotation->cost.total;
}

static void widen(struct passage *extent, struct frame frame, const char *file)
{
    if (frame.file != file)
        return;
    extent->first = MIN(extent->first, frame.line);
    extent->last = MAX(extent->last, frame.line);
}

static struct passage extent_of(const struct listing *listing)
{
    const struct function *function = listing->key.function;
    struct passage extent = {SIZE_MAX, 0};
    widen(&extent, function_declaration(function), listing->key.file);
    ARRAY_EACH(const struct annotated_line, line, listing->lines) {
        widen(&extent, (struct frame){function, listing->key.file, line->key.number},
              listing->key.file);
    }
    for (uint64_t at = function->start; at; at = function_next_probe(function, at)) {
        g_autoptr(GArray) frames = frames_at(function, at);
        widen(&extent, g_array_index(frames, struct frame, frames->len - 1), listing->key.file);
    }
    return extent;
}

/* Passages come in order of their first lines. */
static void add_passage(struct excerpt *excerpt, struct passage passage)
{
    GArray *passages = excerpt->passages;
    struct passage *last =
        passages->len ? &g_array_index(passages, struct passage, passages->len - 1) : NULL;
    passage.last =
        passage.last + SHORTEST_FOLD > excerpt->extent.last ? excerpt->extent.last : passage.last;
    if (last && passage.first <= last->last + SHORTEST_FOLD)
        last->last = MAX(last->last, passage.last);
    else
        g_array_append_val(passages, passage);
}

static struct excerpt excerpt_of(const struct listing *listing, double least_percent)
{
    const struct annotation *annotation = listing->key.annotation;
    struct excerpt excerpt = {listing, extent_of(listing),
                              g_array_new(FALSE, FALSE, sizeof(struct passage))};
    bool is_whole = least_percent == 0 || !annotation->cost.total;
    add_passage(&excerpt, (struct passage){excerpt.extent.first,
                                           is_whole ? excerpt.extent.last : excerpt.extent.first});
    ARRAY_EACH(const struct annotated_line, line, listing->lines) {
        size_t number = line->key.number;
        if (is_hot(annotation, &line->cost, least_percent))
            add_passage(&excerpt,
                        (struct passage){number - MIN(number, NEIGHBOURS), number + NEIGHBOURS});
    }
    return excerpt;
}

/* For a function that has neither samples nor calls of its own to show. */
static const struct listing *empty_listing(const struct annotation *annotation)
{
    struct frame place = function_origin(annotation->function);
    struct listing listing = {.key = {annotation, place.function, place.file}};
    if (!place.file)
        return NULL;
    listing.lines = g_ptr_array_new();
    return g_memdup2(&listing, sizeof listing);
}

GArray *choose_excerpts(const struct annotation *annotation, double least_percent)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    ARRAY_EACH(struct listing, listing, annotation->listings) {
        bool matters = listing->key.function == annotation->function || !chosen->len ||
                       (listing->cost.total &&
                        is_hot(annotation, &listing->cost, INLINED_WEIGHT * least_percent));
        if (matters && !is_system_path(listing->key.file))
            g_ptr_array_add(chosen, listing);
    }
    if (!chosen->len) {
        const struct listing *only =
            annotation->listings->len ? annotation->listings->pdata[0] : empty_listing(annotation);
        if (only)
            g_ptr_array_add(chosen, (void *)only);
    }
    GArray *excerpts = g_array_new(FALSE, FALSE, sizeof(struct excerpt));
    ARRAY_EACH(const struct listing, listing, chosen) {
        struct excerpt excerpt = excerpt_of(listing, least_percent);
        g_array_append_val(excerpts, excerpt);
    }
    return excerpts;
}
