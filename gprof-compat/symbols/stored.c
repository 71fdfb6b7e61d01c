/* Most functions are stored under their symbol. Where that does not say all, its twins, its unit
 * and its language follow, each after a tab, and other readers are given a name to show. A template
 * that holds a lambda's code has a last field, the lambda's LINE:FILE. */
#include "symbols/stored.h"

#include "support/intern.h"
#include "symbols/lambdas.h"
#include "symbols/names.h"

enum field { SYMBOL, TWINS, UNIT, LANGUAGE, LAMBDA, FIELD_COUNT };

static const char *field_or_null(char *const *fields, enum field field)
{
    return *fields[field] ? intern(fields[field]) : NULL;
}

static struct function function_in(const struct stored_frame *frame)
{
    struct function function = {.symbol = frame->symbol, .declaration = frame->declaration};
    if (!frame->name)
        return function;
    g_auto(GStrv) fields = g_strsplit(frame->symbol, "\t", FIELD_COUNT);
    if (g_strv_length(fields) <= LANGUAGE)
        return function;
    function.symbol = intern(fields[SYMBOL]);
    function.twins = field_or_null(fields, TWINS);
    function.unit = field_or_null(fields, UNIT);
    function.is_ada = g_str_equal(fields[LANGUAGE], "ada");
    char *end = NULL;
    unsigned line = fields[LAMBDA] ? g_ascii_strtoull(fields[LAMBDA], &end, 10) : 0;
    if (line && *end == ':')
        function.lambda = (struct source_line){intern(end + 1), line};
    return function;
}

const struct function *stored_function(const char *module, const struct stored_frames *stored)
{
    struct function function = function_in(stored_holder(stored));
    function.module = module;
    return function_like(function);
}

bool is_stored_as(const struct function *function, const struct stored_frames *stored)
{
    return g_str_equal(function->symbol, function_in(stored_holder(stored)).symbol);
}

GArray *stored_frames_in(const struct function *holder, const struct stored_frames *stored)
{
    GArray *frames = g_array_sized_new(FALSE, FALSE, sizeof(struct frame), stored->count);
    for (size_t i = 0; i < stored->count; i++) {
        const struct stored_frame *from = &stored->frames[i];
        struct frame frame = {holder, from->place.file, from->place.line};
        if (i + 1 < stored->count) {
            struct function inlined = function_in(from);
            inlined.module = holder->module;
            frame.function = holder->binary
                                 ? inlined_function(holder, inlined.symbol, inlined.declaration)
                                 : function_like(inlined);
        }
        g_array_append_val(frames, frame);
    }
    return frames;
}

static struct stored_frame describe(const struct function *function)
{
    struct frame declared = function_origin(function);
    struct stored_frame frame = {intern(function->symbol),
                                 .declaration = {declared.file, declared.line}};
    struct frame lambda =
        lambda_role(function) == LAMBDA_USER ? lambda_place(function) : (struct frame){0};
    if (!function->unit && !function->twins && !function->is_ada && !lambda.file)
        return frame;
    g_autofree char *place =
        lambda.file ? g_strdup_printf("%u:%s", lambda.line, lambda.file) : NULL;
    g_autofree char *symbol =
        g_strjoin("\t", function->symbol, function->twins ? function->twins : "",
                  function->unit ? function->unit : "", function->is_ada ? "ada" : "", place, NULL);
    g_autofree char *name = function_name(function);
    frame.symbol = intern(symbol);
    frame.name = intern(name);
    return frame;
}

const struct stored_frames *store_frames(struct profile *profile, const GArray *frames)
{
    static struct catalog described;
    if (!described.values)
        catalog_init(&described);
    struct stored_frame stored[MAX_INLINE_DEPTH + 1];
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        struct {
            const struct function *function;
            struct stored_frame frame;
        } *known = catalog_intern(&described, &frame->function, sizeof(void *), sizeof *known);
        if (!known->frame.symbol)
            known->frame = describe(frame->function);
        stored[i] = known->frame;
        stored[i].place = (struct source_line){frame->file, frame->line};
    }
    return profile_stored_frames(profile, stored, frames->len);
}
