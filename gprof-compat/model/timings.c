#include "model/timings.h"

#include <inttypes.h>

#include "../../lib/record/durations.h"
#include "model/labels.h"
#include "support/intern.h"
#include "support/text.h"

#define COMMENT_START "#region: thread "

struct run_class {
    uint64_t runs, nanoseconds;
};

static uint64_t mean_of(struct run_class group)
{
    return group.runs ? group.nanoseconds / group.runs : 0;
}

static GArray *classes_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct run_class));
}

static void add_runs(struct run_class *sum, struct run_class more)
{
    /* Sums that would overflow stay as they are, and so does their mean. */
    if (more.runs > UINT64_MAX - sum->runs || more.nanoseconds > UINT64_MAX - sum->nanoseconds)
        return;
    sum->runs += more.runs;
    sum->nanoseconds += more.nanoseconds;
}

static void add_class(GArray *classes, struct run_class more)
{
    unsigned wanted = duration_class(mean_of(more));
    guint low = 0, high = classes->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        struct run_class *group = &g_array_index(classes, struct run_class, middle);
        unsigned found = duration_class(mean_of(*group));
        if (found == wanted) {
            add_runs(group, more);
            return;
        }
        if (found < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    g_array_insert_val(classes, low, more);
}

static void add_classes(GArray *classes, const GArray *more)
{
    for (guint i = 0; i < more->len; i++)
        add_class(classes, g_array_index(more, struct run_class, i));
}

static void add_to_timings(struct catalog *timings, const struct labels *labels,
                           const GArray *classes)
{
    struct region_runs *runs =
        catalog_intern(timings, &labels, offsetof(struct region_runs, classes), sizeof *runs);
    if (!runs->classes)
        runs->classes = classes_new();
    add_classes(runs->classes, classes);
}

void timings_clear(struct catalog *timings)
{
    CATALOG_EACH(struct region_runs, runs, timings) {
        g_array_unref(runs->classes);
    }
    catalog_clear(timings);
}

void timings_keep(struct catalog *timings, GHashTable *labels)
{
    struct catalog kept;
    catalog_init(&kept);
    CATALOG_EACH(const struct region_runs, runs, timings) {
        if (g_hash_table_contains(labels, runs->labels))
            add_to_timings(&kept, runs->labels, runs->classes);
    }
    timings_clear(timings);
    *timings = kept;
}

char *region_runs_as_comment(const struct region_runs *runs)
{
    GString *comment = g_string_new(NULL);
    g_string_printf(comment, COMMENT_START "%" PRId64 ", runs", runs->labels->thread_id);
    for (guint i = 0; i < runs->classes->len; i++) {
        struct run_class group = g_array_index(runs->classes, struct run_class, i);
        g_string_append_printf(comment, " %" PRIu64 "/%" PRIu64, group.runs, group.nanoseconds);
    }
    g_string_append(comment, ", in ");
    for (const char *next = runs->labels->thread_name; next && *next; next++)
        g_string_append_printf(comment, "%s%c", strchr("/\\", *next) ? "\\" : "", *next);
    g_string_append_printf(comment, "/%s", runs->labels->region_path);
    return g_string_free(comment, FALSE);
}

/* The thread's name is spelt like one more region around the others. */
static bool read_names(const char *names, struct labels *labels)
{
    g_auto(GStrv) parts = labels_regions(&(struct labels){.region_path = names});
    guint count = g_strv_length(parts);
    if (count < 2)
        return false;
    labels->thread_name = *parts[0] ? intern(parts[0]) : NULL;
    labels->region = intern(parts[count - 1]);
    labels->region_path = intern(names + region_path_next_separator(names, 0) + 1);
    return true;
}

bool timings_add_comment(struct profile *profile, const char *comment)
{
    static const char RUNS[] = ", runs", NAMES[] = ", in ";
    struct labels labels = {0};
    if (!text_take_number(&comment, COMMENT_START, &labels.thread_id) ||
        !g_str_has_prefix(comment, RUNS))
        return false;
    comment += strlen(RUNS);
    g_autoptr(GArray) classes = classes_new();
    for (int64_t runs = 0, nanoseconds = 0; text_take_number(&comment, " ", &runs);) {
        if (!runs || !text_take_number(&comment, "/", &nanoseconds))
            return false;
        add_class(classes, (struct run_class){runs, nanoseconds});
    }
    if (!classes->len || !g_str_has_prefix(comment, NAMES) ||
        !read_names(comment + strlen(NAMES), &labels))
        return false;
    add_to_timings(&profile->timings, profile_labels(profile, labels), classes);
    return true;
}

/* The time that so many in a hundred runs did not exceed. */
static uint64_t percentile(const GArray *classes, uint64_t runs, unsigned percent)
{
    uint64_t longer = runs / 100 * (100 - percent) + runs % 100 * (100 - percent) / 100;
    const struct run_class *group = &g_array_index(classes, struct run_class, classes->len - 1);
    for (; group > (const struct run_class *)classes->data && group->runs <= longer; group--)
        longer -= group->runs;
    return mean_of(*group);
}

static struct timing *timing_of(const GArray *classes)
{
    struct run_class all = {0};
    for (guint i = 0; i < classes->len; i++)
        add_runs(&all, g_array_index(classes, struct run_class, i));
    struct timing timing = {
        .runs = all.runs,
        .mean = mean_of(all),
        .median = percentile(classes, all.runs, 50),
        .p99 = percentile(classes, all.runs, 99),
        .longest = percentile(classes, all.runs, 100),
    };
    return g_memdup2(&timing, sizeof timing);
}

GHashTable *timings_by_path(const struct catalog *timings)
{
    g_autoptr(GHashTable) sums =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    CATALOG_EACH(const struct region_runs, runs, timings) {
        char *path = (char *)runs->labels->region_path;
        if (!g_hash_table_contains(sums, path))
            g_hash_table_insert(sums, path, classes_new());
        add_classes(g_hash_table_lookup(sums, path), runs->classes);
    }
    GHashTable *by_path = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, sums);
    for (void *path, *classes; g_hash_table_iter_next(&each, &path, &classes);)
        g_hash_table_insert(by_path, path, timing_of(classes));
    return by_path;
}
