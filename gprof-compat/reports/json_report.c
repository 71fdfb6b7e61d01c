#include "reports/report.h"

#include "model/summary.h"
#include "reports/json.h"
#include "symbols/names.h"

static json_object *number_or_null(uint64_t number)
{
    return number ? json_object_new_uint64(number) : NULL;
}

static json_object *rank_or_null(int64_t rank)
{
    return rank == NO_RANK ? NULL : json_object_new_int64(rank);
}

static json_object *spread_as_json(const struct report *report, const struct row *row,
                                   bool of_total)
{
    const struct profile *profile = report->symbolizer->profile;
    if (of_total && profile->kind != PROFILE_FULL)
        return NULL;
    struct spread spread = spread_of(report->spreads, row, of_total);
    json_object *object = json_object_new_object();
    json_object_object_add(object, "least", json_amount(profile, spread.least));
    json_object_object_add(object, "mean",
                           profile->event ? json_object_new_double(spread.mean)
                                          : json_amount(profile, (uint64_t)spread.mean));
    json_object_object_add(object, "most", json_amount(profile, spread.most));
    json_object_object_add(object, "most_rank", rank_or_null(spread.most_rank));
    return object;
}

static json_object *per_call(const struct profile *profile, const struct row *row, uint64_t amount)
{
    if (!row->calls || row->has_unknown_calls)
        return NULL;
    return json_fraction(profile, (double)amount / (double)row->calls);
}

static void add_timing(json_object *object, struct timing timing)
{
    json_object_object_add(object, "runs", json_object_new_uint64(timing.runs));
    json_object_object_add(object, "mean", timing.runs ? json_seconds(timing.mean) : NULL);
    json_object_object_add(object, "median", timing.runs ? json_seconds(timing.median) : NULL);
    json_object_object_add(object, "p99", timing.runs ? json_seconds(timing.p99) : NULL);
    json_object_object_add(object, "longest", timing.runs ? json_seconds(timing.longest) : NULL);
}

static json_object *row_as_json(const struct report *report, const struct row *row)
{
    const struct profile *profile = report->symbolizer->profile;
    const struct function *function = row->key.function;
    json_object *object = json_object_new_object();
    g_autofree char *name = function ? function_name(function) : g_strdup(row->key.text);
    json_object_object_add(object, "name", json_text(name));
    if (function) {
        json_object_object_add(object, "symbol", json_text(function->symbol));
        json_object_object_add(object, "module", json_text(function->module));
        g_autofree char *label = caption_short(report->captions, function, JSON_LABEL_WIDTH);
        json_object_object_add(object, "label", json_text(label));
    }
    if (report->by == BY_LINE) {
        json_object_object_add(object, "file", json_text(row->key.text));
        json_object_object_add(object, "line", number_or_null(row->key.number));
    }
    if (report->shape != FLAT)
        json_object_object_add(object, "depth", json_object_new_uint64(row->depth));
    if (report->by == BY_THREAD)
        json_object_object_add(object, "thread_id", number_or_null(row->key.number));
    if (report->by == BY_PROCESS) {
        const struct process *process = row->key.process;
        json_object_object_add(object, "pid", number_or_null(process ? process->key.pid : 0));
        json_object_object_add(object, "rank", rank_or_null(process_rank(process)));
    }
    json_object_object_add(object, "self",
                           report->calls_only ? NULL : json_amount(profile, row->self));
    json_object_object_add(object, "total",
                           profile->kind == PROFILE_FULL ? json_amount(profile, row->total) : NULL);
    json_add_calls(object, "calls", row->calls, row->has_unknown_calls);
    if (report->by == BY_REGION)
        add_timing(object, row->timing);
    if (report->shows_per_call) {
        json_object_object_add(object, "self_per_call",
                               report->calls_only ? NULL : per_call(profile, row, row->self));
        json_object_object_add(object, "total_per_call",
                               profile->kind == PROFILE_FULL ? per_call(profile, row, row->total)
                                                             : NULL);
    }
    if (report->spreads) {
        json_object_object_add(object, "self_over_ranks", spread_as_json(report, row, false));
        json_object_object_add(object, "total_over_ranks", spread_as_json(report, row, true));
    }
    return object;
}

GString *report_as_json(const struct report *report)
{
    const struct profile *profile = report->symbolizer->profile;
    json_object *root = json_object_new_object();
    json_object_object_add(root, "by", json_text(report->row_heading));
    json_object_object_add(root, "unit", json_unit(profile));
    json_object_object_add(root, "sampled", json_amount(profile, profile->samples.total));
    json_add_timing(root, profile);
    json_object_object_add(root, "unselected",
                           json_amount(profile, report->unselected + report->unfocused));
    json_object_object_add(root, "calls", json_object_new_uint64(profile->calls.total));
    json_object_object_add(root, "ranks", json_object_new_uint64(report->ranks));

    json_object *summary = json_object_new_array(), *rows = json_object_new_array();
    g_autoptr(GPtrArray) lines = summary_lines(profile->summary);
    ARRAY_EACH(const char, line, lines) {
        json_object_array_add(summary, json_text(line));
    }
    for (size_t i = 0; i < report_shown_rows(report); i++)
        json_object_array_add(rows, row_as_json(report, report->rows->pdata[i]));
    json_object_object_add(root, "summary", summary);
    json_object_object_add(root, "rows", rows);
    return json_finish(root, JSON_FOR_PEOPLE);
}
