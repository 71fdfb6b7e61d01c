#include "reports/footnotes.h"

#include <inttypes.h>

#include "model/summary.h"
#include "reports/format.h"
#include "reports/waiting.h"
#include "support/text.h"

void append_totals(const struct profile *profile, GString *out)
{
    g_autofree char *amount = format_amount(profile, (double)profile->samples.total);
    const char *time = profile->measures_wall ? "s of running and waiting" : "s of CPU time";
    g_autofree char *unit = text_printable(profile->event ? profile->event : time);
    g_string_append_printf(out, "%s %s sampled", amount, unit);
    append_elapsed(profile, out);
    if (profile->calls.total)
        g_string_append_printf(out, ", %" PRIu64 " calls counted", profile->calls.total);
    g_string_append_c(out, '\n');
    append_waiting_hint(profile, out);
}

void add_rest(struct table *table, const struct profile *profile, uint64_t amount,
              const char *where)
{
    g_autofree char *number = format_amount(profile, (double)amount);
    table_add_number(table, g_strconcat("  ", number, profile->event ? "" : " s", NULL));
    table_end_row_with_text(table, where);
}

/* Library and kernel time is in the rows too, under the functions that spent it. */
static const struct part {
    const char *name, *meaning;
    bool is_in_rows;
} PARTS[] = {
    {"cpu own code", "own code", true},
    {"cpu libraries", "libraries", true},
    {"cpu kernel", "kernel, charged to the code that entered it", true},
    {"cpu profiler", "profiler, in no row", false},
    {"cpu switched off", "switched off, in no row", false},
    {"cpu not sampled", "not sampled, in no row", false},
    {"cpu outside profiles", "loading and ending processes, in no row", false},
    {"cpu not recorded", "not recorded, in no row", false},
};

static uint64_t time_of_part(const struct profile *profile, const struct part *part)
{
    uint64_t amount = summary_value(profile->summary, part->name), sum = 0;
    uint64_t total = summary_value(profile->summary, "cpu total");
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++)
        sum += summary_value(profile->summary, PARTS[i].name);
    /* Of many short processes, some get a sample too many and others one too few. Each gives only
     * a shortfall, so the two are offset here. */
    if (sum > total && g_str_equal(part->name, "cpu not sampled"))
        amount -= MIN(amount, sum - total);
    return amount;
}

uint64_t time_in_no_row(const struct profile *profile)
{
    uint64_t sum = 0;
    for (size_t i = 0; !profile->event && i < G_N_ELEMENTS(PARTS); i++)
        sum += PARTS[i].is_in_rows ? 0 : time_of_part(profile, &PARTS[i]);
    return sum;
}

static void append_process_time(const struct profile *profile, GString *out)
{
    uint64_t total = summary_value(profile->summary, "cpu total");
    if (!total || profile->event)
        return;
    g_autofree char *seconds = format_amount(profile, (double)total);
    g_string_append_printf(out, "\nThe whole run took %s s of CPU time:\n", seconds);
    struct table *table = table_new(0);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        uint64_t amount = time_of_part(profile, &PARTS[i]);
        if (amount)
            add_rest(table, profile, amount, PARTS[i].meaning);
    }
    table_print(table, out);
}

static void append_lost_calls(const struct profile *profile, GString *out)
{
    uint64_t lost = summary_value(profile->summary, "calls not recorded");
    if (lost)
        g_string_append_printf(out, "\n%" PRIu64 " calls could not be recorded.\n", lost);
}

static void append_limits(const struct profile *profile, GString *out)
{
    g_autoptr(GPtrArray) lines = summary_lines(profile->summary);
    const char *heading = "\nThe profile is coarser than usual:\n";
    ARRAY_EACH(const char, line, lines) {
        if (!g_str_has_prefix(line, "processes past the limit on "))
            continue;
        g_autofree char *printable = g_strescape(line, NULL);
        g_string_append_printf(out, "%s  %s\n", heading, printable);
        heading = "";
    }
}

void append_losses(const struct profile *profile, GString *out)
{
    append_lost_calls(profile, out);
    append_limits(profile, out);
    append_unwatched(profile, out);
}

void append_footnotes(const struct profile *profile, GString *out)
{
    append_process_time(profile, out);
    append_losses(profile, out);
    if (profile->kind == PROFILE_GMON)
        g_string_append(out, "\nA gmon file has no stacks, and only this binary's share of the\n"
                             "time. 'gmon2 record' gives inclusive time and the rest.\n");
}
