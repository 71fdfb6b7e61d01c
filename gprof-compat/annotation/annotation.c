#include "annotation/annotation.h"

#include "support/order.h"
#include "symbols/system_code.h"
#include "symbols/uncounted.h"

struct annotator {
    struct symbolizer *symbolizer;
    bool with_inlined;
    struct catalog annotations, listings, lines, callees;
};

/* A stack's time, or a call's count, at one of its frames. */
struct visit {
    const struct stack *stack;
    uint64_t self, total, calls;
    const struct function *callee; /* NULL at the innermost frame */
};

static void add_once(uint64_t *sum, const void **last, const struct stack *stack, uint64_t amount)
{
    if (!amount || *last == stack)
        return;
    *sum += amount;
    *last = stack;
}

static void charge(struct cost *cost, const struct visit *visit)
{
    add_once(&cost->self, &cost->last_in_self, visit->stack, visit->self);
    add_once(&cost->total, &cost->last_in_total, visit->stack, visit->total);
    add_once(&cost->calls, &cost->last_in_calls, visit->stack, visit->calls);
}

static struct annotated_line *line_at_frame(struct annotator *annotator,
                                            struct annotation *annotation,
                                            const struct frame *frame, const struct visit *visit)
{
    struct listing wanted = {.key = {annotation, frame->function, frame->file}};
    struct listing *listing =
        catalog_intern(&annotator->listings, &wanted, sizeof wanted.key, sizeof wanted);
    if (!listing->lines) {
        listing->lines = g_ptr_array_new();
        g_ptr_array_add(annotation->listings, listing);
    }
    charge(&listing->cost, visit);
    struct annotated_line key = {.key = {listing, frame->line}};
    struct annotated_line *line =
        catalog_intern(&annotator->lines, &key, sizeof key.key, sizeof key);
    if (!line->callees) {
        line->callees = g_ptr_array_new();
        g_ptr_array_add(listing->lines, line);
    }
    return line;
}

static void charge_callee(struct annotator *annotator, struct annotated_line *line,
                          const struct function *inlined, const struct visit *visit)
{
    struct line_callee wanted = {.key = {line, inlined ? inlined : visit->callee}};
    if (!wanted.key.function)
        return;
    guint known = annotator->callees.values->len;
    struct line_callee *callee =
        catalog_intern(&annotator->callees, &wanted, sizeof wanted.key, sizeof wanted);
    if (annotator->callees.values->len > known)
        g_ptr_array_add(line->callees, callee);
    callee->is_inlined |= inlined != NULL;
    charge(&callee->cost, &(struct visit){visit->stack, .total = visit->total,
                                          .calls = inlined ? 0 : visit->calls});
}

/* frames[outermost] is of the annotated function. */
static void charge_lines(struct annotator *annotator, struct annotation *annotation,
                         const struct frame *frames, guint outermost, const struct visit *visit)
{
    charge(&annotation->cost, &(struct visit){visit->stack, visit->self, .total = visit->total});
    const struct function *inlined = NULL;
    for (const struct frame *frame = frames; frame <= frames + outermost; frame++) {
        if (!frame->file)
            continue;
        struct annotated_line *line = line_at_frame(annotator, annotation, frame, visit);
        charge(&line->cost, visit);
        charge_callee(annotator, line, inlined, visit);
        if (!is_system_path(frame->file))
            inlined = frame->function;
    }
}

static struct annotation *annotation_of(struct annotator *annotator,
                                        const struct function *function)
{
    return catalog_find(&annotator->annotations, &function, sizeof(void *));
}

static void visit_location(struct annotator *annotator, const struct location *location,
                           const struct visit *visit)
{
    struct symbolizer *symbolizer = annotator->symbolizer;
    if (!annotator->with_inlined &&
        !annotation_of(annotator, symbolize_function(symbolizer, location)))
        return;
    const GArray *frames = symbolize_frames(symbolizer, location);
    for (guint i = annotator->with_inlined ? 0 : frames->len - 1; i < frames->len; i++) {
        struct annotation *annotation =
            annotation_of(annotator, g_array_index(frames, struct frame, i).function);
        if (annotation)
            charge_lines(annotator, annotation, (const struct frame *)frames->data, i, visit);
    }
}

static void visit_profile(struct annotator *annotator)
{
    struct symbolizer *symbolizer = annotator->symbolizer;
    const struct profile *profile = symbolizer->profile;
    TALLY_EACH(stack, &profile->samples) {
        uint64_t amount = tally_amount(&profile->samples, stack);
        struct visit visit = {stack, .self = amount, .total = amount};
        for (size_t i = 0; i < stack->depth; i++) {
            visit_location(annotator, stack->frames[i], &visit);
            visit.self = 0;
            visit.callee = symbolize_function(symbolizer, stack->frames[i]);
        }
    }
    TALLY_EACH(call, &profile->calls) {
        struct visit visit = {
            call, .calls = tally_amount(&profile->calls, call),
            .callee = symbolize_function(symbolizer, symbolize_call_end(symbolizer, call, CALLEE))};
        visit_location(annotator, symbolize_call_end(symbolizer, call, CALLER), &visit);
        struct annotation *called = annotation_of(annotator, visit.callee);
        if (called)
            called->cost.calls += visit.calls;
    }
}

static int compare_costs(const struct cost *a, const struct cost *b)
{
    return a->total != b->total ? ORDER(b->total, a->total) : ORDER(b->calls, a->calls);
}

static int compare_callees(const void *first, const void *second)
{
    return compare_costs(&(*(struct line_callee *const *)first)->cost,
                         &(*(struct line_callee *const *)second)->cost);
}

static int compare_lines(const void *first, const void *second)
{
    return ORDER((*(struct annotated_line *const *)first)->key.number,
                 (*(struct annotated_line *const *)second)->key.number);
}

static int compare_listings(const void *first, const void *second)
{
    const struct listing *a = *(struct listing *const *)first,
                         *b = *(struct listing *const *)second;
    const struct function *own = a->key.annotation->function;
    int order = ORDER(a->key.function != own, b->key.function != own);
    return order ? order : compare_costs(&a->cost, &b->cost);
}

static int compare_annotations(const void *first, const void *second)
{
    const struct annotation *a = *(struct annotation *const *)first;
    const struct annotation *b = *(struct annotation *const *)second;
    int order = compare_costs(&a->cost, &b->cost);
    return order ? order : strcmp(a->function->symbol, b->function->symbol);
}

GPtrArray *annotate_functions(struct symbolizer *symbolizer, GHashTable *functions,
                              bool with_inlined)
{
    struct annotator annotator = {symbolizer, .with_inlined = with_inlined};
    catalog_init(&annotator.annotations);
    catalog_init(&annotator.listings);
    catalog_init(&annotator.lines);
    catalog_init(&annotator.callees);
    GHashTableIter each;
    g_hash_table_iter_init(&each, functions);
    for (void *function; g_hash_table_iter_next(&each, &function, NULL);) {
        struct annotation *annotation =
            catalog_intern(&annotator.annotations, &function, sizeof function, sizeof *annotation);
        annotation->has_unknown_calls = calls_are_unknown(symbolizer, function);
        annotation->listings = g_ptr_array_new();
    }
    visit_profile(&annotator);

    CATALOG_EACH(struct annotated_line, line, &annotator.lines) {
        g_ptr_array_sort(line->callees, compare_callees);
    }
    CATALOG_EACH(struct listing, listing, &annotator.listings) {
        g_ptr_array_sort(listing->lines, compare_lines);
    }
    CATALOG_EACH(struct annotation, annotation, &annotator.annotations) {
        g_ptr_array_sort(annotation->listings, compare_listings);
    }
    g_ptr_array_sort(annotator.annotations.values, compare_annotations);
    return annotator.annotations.values;
}
