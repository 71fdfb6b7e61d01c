#include "symbols/symbolizer.h"

#include "support/messages.h"
#include "symbols/matching.h"
#include "symbols/perf_map.h"
#include "symbols/stored.h"

struct resolved {
    const struct function *function;
    GArray *frames;
    const struct location *as_call_end;
};

struct symbolizer *symbolizer_new(struct profile *profile, char *const *programs)
{
    struct symbolizer *symbolizer = g_new0(struct symbolizer, 1);
    symbolizer->profile = profile;
    name_generated_code(profile);
    symbolizer->modules = modules_new(profile, programs);
    symbolizer->resolved = g_array_new(FALSE, TRUE, sizeof(struct resolved));
    return symbolizer;
}

/* Good until the next call. */
static struct resolved *resolved(struct symbolizer *symbolizer, const struct location *location)
{
    if (catalog_index(location) >= symbolizer->resolved->len)
        g_array_set_size(symbolizer->resolved, symbolizer->profile->locations.values->len);
    return &g_array_index(symbolizer->resolved, struct resolved, catalog_index(location));
}

/* An address in a gmon arc that starts a function is no return address: it is the entry point
 * standing for an outside caller, or one that glibc rounded down. So it is not to be moved back. */
const struct location *symbolize_call_end(struct symbolizer *symbolizer, const struct stack *call,
                                          unsigned end)
{
    const struct location *location = call->frames[end];
    if (symbolizer->profile->kind != PROFILE_GMON)
        return location;
    struct resolved *known = resolved(symbolizer, location);
    if (!known->as_call_end) {
        const struct mapping *mapping = location->key.mapping;
        uint64_t written = location->key.address + 1;
        const struct function *function =
            binary_function_at(modules_binary(symbolizer->modules, mapping), written);
        known->as_call_end = function && function->start == written
                                 ? profile_location(symbolizer->profile, mapping, written, NULL)
                                 : location;
    }
    return known->as_call_end;
}

static bool is_stored_by_address(const char *module, const struct stored_frames *stored)
{
    const char *symbol = stored_holder(stored)->symbol;
    return g_str_has_prefix(symbol, module) && g_str_has_prefix(symbol + strlen(module), "+0x");
}

static const struct function *find_function(struct modules *modules,
                                            const struct location *location)
{
    const char *module = modules_name(modules, location->key.mapping);
    struct binary *binary = modules_binary(modules, location->key.mapping);
    const struct stored_frames *stored = location->stored;
    const struct function *function =
        binary && !location->key.frames
            ? binary_function_at(binary, modules_address(modules, location))
            : NULL;
    if (function && stored && is_stored_as(function, stored)) {
        function_declare(function, stored_holder(stored)->declaration);
        return function;
    }
    /* A stored name may come from symbols that this binary lacks, or from another build. */
    if (function && (!stored || is_stored_by_address(module, stored) ||
                     (*binary_symbols(binary) && has_build_id(location->key.mapping))))
        return function;
    if (stored)
        return stored_function(location->key.mapping ? module : "", stored);
    if (location->key.marker)
        return function_without_code("", location->key.marker);
    g_autofree char *bracketed = g_strdup_printf(*module == '[' ? "%s" : "[%s]", module);
    return function_without_code(module, bracketed);
}

const struct function *symbolize_function(struct symbolizer *symbolizer,
                                          const struct location *location)
{
    struct resolved *known = resolved(symbolizer, location);
    if (!known->function)
        known->function = find_function(symbolizer->modules, location);
    return known->function;
}

const GArray *symbolize_frames(struct symbolizer *symbolizer, const struct location *location)
{
    const struct function *function = symbolize_function(symbolizer, location);
    struct resolved *known = resolved(symbolizer, location);
    if (!known->frames) {
        progress("looking up lines", symbolizer->lines_looked_up++, symbolizer->resolved->len);
        known->frames = stored_has_lines(location->stored)
                            ? stored_frames_in(function, location->stored)
                            : frames_at(function, modules_address(symbolizer->modules, location));
    }
    return known->frames;
}

void symbolize_stack(struct symbolizer *symbolizer, const struct stack *stack, bool with_inlined,
                     GPtrArray *functions)
{
    g_ptr_array_set_size(functions, 0);
    for (size_t i = 0; i < stack->depth; i++) {
        const GArray *frames = with_inlined ? symbolize_frames(symbolizer, stack->frames[i]) : NULL;
        for (guint j = 0; frames && j + 1 < frames->len; j++)
            g_ptr_array_add(functions, (void *)g_array_index(frames, struct frame, j).function);
        g_ptr_array_add(functions, (void *)symbolize_function(symbolizer, stack->frames[i]));
    }
}

void symbolizer_store_names(struct symbolizer *symbolizer)
{
    CATALOG_EACH(struct location, location, &symbolizer->profile->locations) {
        if (!stored_has_lines(location->stored) &&
            modules_binary(symbolizer->modules, location->key.mapping))
            location->stored =
                store_frames(symbolizer->profile, symbolize_frames(symbolizer, location));
    }
    progress_clear();
    modules_require(symbolizer->modules, DETAIL_LOSSES);
}
