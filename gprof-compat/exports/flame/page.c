#include "exports/flame/page.h"

#include "comparison/sampling_error.h"
#include "exports/flame/columns.h"
#include "exports/flame/excerpts.h"
#include "flame_page.h"
#include "model/labels.h"
#include "model/summary.h"
#include "reports/footnotes.h"
#include "reports/json.h"

static void add_flag(json_object *object, const char *name, bool value)
{
    json_object_object_add(object, name, json_object_new_boolean(value));
}

/* A name that several threads or processes may have, and then one's own if it says more. */
static json_object *group_and_member(const char *group, const char *member)
{
    json_object *names = json_object_new_array();
    json_object_array_add(names, json_text(group));
    if (!g_str_equal(group, member))
        json_object_array_add(names, json_text(member));
    return names;
}

static json_object *process_names(const struct process *process)
{
    const char *command = process && process->key.command  ? process->key.command
                          : process_is_identified(process) ? "[unnamed]"
                                                           : "[other processes]";
    g_autoptr(GString) own = g_string_new(command);
    if (process_rank(process) != NO_RANK)
        g_string_append_printf(own, " rank %" G_GINT64_FORMAT, process->key.rank);
    if (process && process->key.pid)
        g_string_append_printf(own, " (%" G_GINT64_FORMAT ")", process->key.pid);
    return group_and_member(command, own->str);
}

static json_object *region_paths(const char *path)
{
    json_object *paths = json_object_new_array();
    for (size_t end = 0; path; end++) {
        end = region_path_next_separator(path, end);
        g_autofree char *enclosing = g_strndup(path, end);
        json_object_array_add(paths, json_text(enclosing));
        if (!path[end])
            break;
    }
    return paths;
}

static json_object *labels_as_json(const struct catalog *all)
{
    json_object *list = json_object_new_array();
    CATALOG_EACH(const struct page_labels, entry, all) {
        const struct labels *labels = entry->labels;
        const char *thread = labels->thread_name ? labels->thread_name : "[unnamed]";
        json_object *object = json_object_new_object();
        add_flag(object, "isOld", entry->is_old);
        json_object_object_add(object, "thread", group_and_member(thread, labels_thread(labels)));
        json_object_object_add(object, "process", process_names(labels->process));
        json_object_object_add(object, "region", region_paths(labels->region_path));
        json_object_object_add(object, "wait", json_text(labels->wait));
        json_object_array_add(list, object);
    }
    return list;
}

static json_object *run_as_json(const struct page_run *run)
{
    const struct profile *profile = run->symbolizer->profile;
    json_object *object = json_object_new_object();
    g_autoptr(GString) notes = g_string_new(NULL), warnings = g_string_new(NULL);
    append_footnotes(profile, notes);
    append_losses(profile, warnings);
    json_object_object_add(object, "files", json_text(run->files));
    json_object_object_add(object, "period", json_object_new_uint64(profile->period));
    json_object_object_add(object, "unselected", json_object_new_uint64(run->unselected));
    json_object_object_add(object, "unrecorded", json_object_new_uint64(time_in_no_row(profile)));
    json_object_object_add(object, "notes", json_text(g_strstrip(notes->str)));
    json_object_object_add(object, "warnings", json_text(g_strstrip(warnings->str)));
    json_object_object_add(
        object, "unwatched",
        json_object_new_uint64(summary_value(profile->summary, THREADS_NOT_WATCHED)));
    add_flag(object, "hasWaits", profile->has_waits);
    add_flag(object, "lacksWaits", profile->lacks_waits);
    add_flag(object, "sumsProcesses", has_summed_processes(&profile->processes));
    json_add_timing(object, profile);
    return object;
}

static json_object *options_as_json(const struct page_request *request)
{
    json_object *options = json_object_new_object(), *without = json_object_new_array();
    for (enum wait_reason reason = 0; reason < WAIT_REASON_COUNT; reason++) {
        if (request->opens_without & 1U << reason)
            json_object_array_add(without, json_text(wait_reason_name(reason)));
    }
    add_flag(options, "inline", request->opens_inlined);
    add_flag(options, "wall", request->opens_elapsed);
    json_object_object_add(options, "without", without);
    json_object_object_add(options, "thread", json_text(request->thread));
    json_object_object_add(options, "region", json_text(request->region));
    return options;
}

static json_object *data_as_json(const struct page_request *request)
{
    const struct profile *profile = request->run.symbolizer->profile;
    struct modules *modules = request->run.symbolizer->modules;
    json_object *root = json_object_new_object(), *runs = json_object_new_array();
    json_object_object_add(root, "program",
                           json_text(modules_name(modules, modules_program(modules))));
    json_object_object_add(root, "event", json_text(profile->event));
    json_object_object_add(root, "deviations", json_object_new_int(STANDARD_DEVIATIONS));
    add_flag(root, "hasStacks", profile->kind == PROFILE_FULL);
    add_flag(root, "hasSource", request->sources);
    json_object_object_add(root, "options", options_as_json(request));
    json_object_array_add(runs, run_as_json(&request->run));
    if (request->old.symbolizer)
        json_object_array_add(runs, run_as_json(&request->old));
    json_object_object_add(root, "runs", runs);

    struct page_tables tables;
    page_tables_fill(&tables, request);
    json_object_object_add(root, "labels", labels_as_json(&tables.labels));
    json_object *files = excerpts_as_json(&tables, request->sources);
    add_line_runs(files, &tables, request->run.symbolizer);
    json_object_object_add(root, "files", files);
    add_columns(root, &tables);
    page_tables_clear(&tables);
    return root;
}

GString *flame_page(const struct page_request *request)
{
    /* With no "<" in it, no name can end the script element or open a comment. */
    g_autoptr(GString) json = json_finish(data_as_json(request), JSON_C_TO_STRING_PLAIN);
    g_auto(GStrv) pieces = g_strsplit(json->str, "<", 0);
    g_autofree char *data = g_strjoinv("\\u003c", pieces);
    GString *out = g_string_new(FLAME_PAGE);
    g_string_replace(out, "{{profile}}", data, 1);
    return out;
}
