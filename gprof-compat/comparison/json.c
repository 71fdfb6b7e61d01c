#include "comparison/printing.h"

#include "comparison/sampling_error.h"
#include "reports/json.h"
#include "symbols/names.h"

static void add_names(json_object *object, const struct comparison *comparison,
                      const struct function *function)
{
    g_autofree char *name = function_name(function);
    g_autofree char *label = caption_short(comparison->captions, function, JSON_LABEL_WIDTH);
    json_object_object_add(object, "name", json_text(name));
    json_object_object_add(object, "label", json_text(label));
    json_object_object_add(object, "module", json_text(function->module));
}

static json_object *within_error_as_json(const struct comparison *comparison,
                                         const struct change *change)
{
    json_object *object = json_object_new_object();
    json_object_object_add(object, "self",
                           json_object_new_boolean(is_noise(comparison, change->self)));
    json_object_object_add(object, "total",
                           json_object_new_boolean(is_noise(comparison, change->total)));
    json_object_object_add(
        object, "explains",
        json_object_new_boolean(is_within_error(change->explains, change->explains_variance)));
    return object;
}

static json_object *change_as_json(const struct comparison *comparison, const struct change *change)
{
    static const char *const SELF[] = {"old_self", "new_self"},
                             *const TOTAL[] = {"old_total", "new_total"},
                             *const CALLS[] = {"old_calls", "new_calls"};
    json_object *object = json_object_new_object();
    if (change->identity)
        add_names(object, comparison, change->identity->function);
    for (unsigned side = OLD; side <= NEW; side++) {
        const struct profile *profile = comparison->symbolizers[side]->profile;
        json_object_object_add(object, SELF[side], json_amount(profile, change->self[side]));
        json_object_object_add(
            object, TOTAL[side],
            profile->kind == PROFILE_FULL ? json_amount(profile, change->total[side]) : NULL);
        json_add_calls(object, CALLS[side], change->calls[side], change->has_unknown_calls[side]);
    }
    json_object_object_add(object, "explains",
                           json_fraction(comparison->symbolizers[NEW]->profile, change->explains));
    json_object_object_add(object, "within_error", within_error_as_json(comparison, change));
    return object;
}

GString *comparison_as_json(const struct comparison *comparison, struct comparison_layout layout)
{
    json_object *root = json_object_new_object(), *rows = json_object_new_array();
    for (size_t i = 0; i < shown_changes(comparison, layout); i++)
        json_object_array_add(rows, change_as_json(comparison, comparison->changes->pdata[i]));
    json_object_object_add(root, "unit", json_unit(comparison->symbolizers[NEW]->profile));
    json_object_object_add(root, "all", change_as_json(comparison, &comparison->all));
    json_object_object_add(root, "rows", rows);
    return json_finish(root, JSON_FOR_PEOPLE);
}
