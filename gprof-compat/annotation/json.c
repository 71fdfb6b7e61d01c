#include "annotation/printing.h"

#include "reports/json.h"
#include "symbols/names.h"
#include "symbols/uncounted.h"

static json_object *named_object(const struct annotated_source *annotated,
                                 const struct function *function)
{
    json_object *object = json_object_new_object();
    g_autofree char *name = function_name(function);
    g_autofree char *label = caption_short(annotated->captions, function, JSON_LABEL_WIDTH);
    json_object_object_add(object, "name", json_text(name));
    json_object_object_add(object, "label", json_text(label));
    return object;
}

static void add_total(json_object *object, const struct profile *profile, const struct cost *cost)
{
    json_object_object_add(
        object, "total", profile->kind == PROFILE_FULL ? json_amount(profile, cost->total) : NULL);
}

static json_object *callees_as_json(const struct annotated_source *annotated,
                                    const struct annotated_line *line)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; line && i < line->callees->len; i++) {
        const struct line_callee *callee = line->callees->pdata[i];
        json_object *object = named_object(annotated, callee->key.function);
        json_object_object_add(object, "inlined", json_object_new_boolean(callee->is_inlined));
        add_total(object, annotated->symbolizer->profile, &callee->cost);
        json_add_calls(object, "calls", callee->cost.calls,
                       calls_are_unknown(annotated->symbolizer, callee->key.function));
        json_object_array_add(list, object);
    }
    return list;
}

static void add_line(json_object *list, const struct annotated_source *annotated,
                     const struct listing *listing, size_t number)
{
    const struct profile *profile = annotated->symbolizer->profile;
    const struct annotated_line *line = listing_line(listing, number);
    const struct line_runs *runs = runs_of_line(annotated, listing->key.file, number);
    if (!line && !runs)
        return;
    struct cost cost = line ? line->cost : (struct cost){0};
    json_object *object = json_object_new_object();
    json_object_object_add(object, "line", json_object_new_uint64(number));
    json_object_object_add(object, "text",
                           json_text(source_line(source_of_listing(annotated, listing), number)));
    json_object_object_add(object, "self", json_amount(profile, cost.self));
    add_total(object, profile, &cost);
    json_object_object_add(object, "calls", json_object_new_uint64(cost.calls));
    json_object_object_add(object, "runs", runs ? json_object_new_uint64(runs->runs) : NULL);
    json_object_object_add(object, "callees", callees_as_json(annotated, line));
    json_object_array_add(list, object);
}

static json_object *excerpt_as_json(const struct annotated_source *annotated,
                                    const struct excerpt *excerpt)
{
    const struct listing *listing = excerpt->listing;
    json_object *object = named_object(annotated, listing->key.function);
    json_object *lines = json_object_new_array();
    json_object_object_add(object, "file", json_text(listing->key.file));
    json_object_object_add(object, "warning",
                           json_text(source_of_listing(annotated, listing)->warning));
    for (size_t number = excerpt->extent.first; number <= excerpt->extent.last; number++)
        add_line(lines, annotated, listing, number);
    json_object_object_add(object, "lines", lines);
    return object;
}

static json_object *annotation_as_json(const struct annotated_source *annotated,
                                       const struct annotation *annotation)
{
    const struct profile *profile = annotated->symbolizer->profile;
    json_object *object = named_object(annotated, annotation->function);
    json_object_object_add(object, "self", json_amount(profile, annotation->cost.self));
    add_total(object, profile, &annotation->cost);
    json_add_calls(object, "calls", annotation->cost.calls, annotation->has_unknown_calls);
    json_object *listings = json_object_new_array();
    const GArray *excerpts = choose_excerpts(annotation, annotated->least_percent);
    for (guint i = 0; i < excerpts->len; i++)
        json_object_array_add(
            listings, excerpt_as_json(annotated, &g_array_index(excerpts, struct excerpt, i)));
    json_object_object_add(object, "listings", listings);
    return object;
}

GString *annotations_as_json(const struct annotated_source *annotated)
{
    const struct profile *profile = annotated->symbolizer->profile;
    json_object *root = json_object_new_object(), *functions = json_object_new_array();
    ARRAY_EACH(const struct annotation, annotation, annotated->annotations) {
        json_object_array_add(functions, annotation_as_json(annotated, annotation));
    }
    json_object_object_add(root, "unit", json_unit(profile));
    json_object_object_add(root, "sampled", json_amount(profile, profile->samples.total));
    json_object_object_add(root, "functions", functions);
    return json_finish(root, JSON_FOR_PEOPLE);
}
