/* Lists a module's routines, from its symbols and its unwind entries. */
#include "plan/survey.h"

#include "support/order.h"
#include "symbols/debug_files.h"

bool section_is_plt(const struct section *section)
{
    return g_str_has_prefix(section->name, ".plt") || g_str_equal(section->name, ".iplt");
}

struct routine *routine_at(const struct survey *survey, uint64_t address)
{
    for (guint low = 0, high = survey->routines->len; low < high;) {
        struct routine *middle = &g_array_index(survey->routines, struct routine, (low + high) / 2);
        if (routine_holds(middle, address))
            return middle;
        if (address < middle->start)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }
    return NULL;
}

/* Symbols come before unwind entries, and the longer before the shorter. */
static int by_start(const void *first, const void *second)
{
    const struct routine *a = first, *b = second;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    return !a->name != !b->name ? ORDER(!a->name, !b->name) : ORDER(b->end, a->end);
}

/* Rust writes :: as two dots, so that may be a module's name. */
static bool has_suffix(const char *name, const char *suffix)
{
    for (const char *found = name; (found = strstr(found + 1, suffix));) {
        char after = found[strlen(suffix)];
        if (found[-1] != '.' && (!after || after == '.'))
            return true;
    }
    return false;
}

/* The second is BOLT's, and the third that of basic block sections. */
static bool is_cold_part(const char *name)
{
    return has_suffix(name, ".cold") || has_suffix(name, ".warm") || has_suffix(name, ".__part");
}

/* Some linkers give a library the start of its code for an entry. */
static bool is_entry_point(const struct image *image, uint64_t address)
{
    return address == image->header.e_entry &&
           (image->header.e_type == ET_EXEC || image_section_named(image, ".interp"));
}

static GArray *list_candidates(struct survey *survey, const GArray *symbols)
{
    GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct routine));
    FOR_EACH_IN(const struct function_symbol, symbol, symbols)
    {
        struct routine routine = {symbol->address, symbol->address + symbol->size, symbol->name,
                                  .is_sized = symbol->size != 0,
                                  .is_never_called = is_cold_part(symbol->name)};
        if (g_str_has_prefix(symbol->name, "Builtins_") ||
            g_str_has_prefix(symbol->name, "v8_Default_embedded_blob"))
            routine.doubt = DOUBT_INSPECTED;
        else if (symbol->is_resolver)
            routine.doubt = DOUBT_RUNS_EARLY;
        g_array_append_val(candidates, routine);
    }
    g_autoptr(GArray) entries = unwind_entries_read(survey->image, survey->landing_pads);
    FOR_EACH_IN(const struct unwind_entry, entry, entries)
    {
        struct routine routine = {entry->start, entry->end, .first_frame = entry->first_frame,
                                  .is_sized = true, .has_unknown_targets = entry->has_unread_pads};
        g_array_append_val(candidates, routine);
    }
    FOR_EACH_IN(const struct landing_pad, pad, survey->landing_pads)
    {
        mark(survey, pad->address, MARK_JUMPED_TO | MARK_LOOPED_TO);
    }
    g_array_sort(candidates, by_start);
    return candidates;
}

static void merge(struct routine *kept, const struct routine *same)
{
    if (!kept->is_sized) {
        kept->end = same->end;
        kept->is_sized = same->is_sized;
    }
    if (same->first_frame)
        kept->first_frame = same->first_frame;
    kept->has_unknown_targets |= same->has_unknown_targets;
    doubt(kept, same->doubt);
}

static void add_routine(struct survey *survey, struct routine next)
{
    const struct section *section = image_section_at(survey->image, next.start);
    if (!section || !section_is_code(section) || section_is_plt(section))
        return;
    next.end = next.is_sized ? MIN(next.end, section_end(section)) : section_end(section);
    GArray *routines = survey->routines;
    struct routine *last =
        routines->len ? &g_array_index(routines, struct routine, routines->len - 1) : NULL;
    if (last && last->start == next.start) {
        merge(last, &next);
    } else if (last && last->is_sized && next.start < last->end && !next.name) {
        last->has_unknown_targets |= next.has_unknown_targets; /* a second entry for one function */
    } else {
        if (last)
            last->end = MIN(last->end, next.start);
        next.is_never_called |=
            is_entry_point(survey->image, next.start) || g_str_equal(section->name, ".init");
        g_array_append_val(routines, next);
    }
}

void survey_list_routines(struct survey *survey, const GArray *symbols)
{
    g_autoptr(GArray) candidates = list_candidates(survey, symbols);
    FOR_EACH_IN(const struct routine, candidate, candidates)
    {
        add_routine(survey, *candidate);
    }
    FOR_EACH_IN(struct routine, routine, survey->routines)
    {
        if (routine->first_frame == FRAME_OUTERMOST) /* a coroutine's first, for one */
            doubt(routine, DOUBT_NOT_ONLY_CALLED);
    }
}
