#include "model/labels.h"

#include <inttypes.h>

#include "model/timings.h"
#include "support/intern.h"
#include "support/messages.h"
#include "support/text.h"

enum { MAX_SUGGESTIONS = 10 };

const char *labels_thread(const struct labels *labels)
{
    const char *name = labels->thread_name ? labels->thread_name : "[unnamed]";
    if (!labels->thread_id)
        return intern(name);
    g_autofree char *text = g_strdup_printf("%s (%" PRId64 ")", name, labels->thread_id);
    return intern(text);
}

size_t region_path_next_separator(const char *path, size_t start)
{
    size_t at = start;
    while (path[at] && path[at] != '/')
        at += path[at] == '\\' && path[at + 1] ? 2 : 1;
    return at;
}

char **labels_regions(const struct labels *labels)
{
    GPtrArray *names = g_ptr_array_new();
    const char *path = labels->region_path;
    for (size_t at = 0; path; at++) {
        GString *name = g_string_new(NULL);
        for (size_t end = region_path_next_separator(path, at); at < end; at++) {
            at += path[at] == '\\' && at + 1 < end;
            g_string_append_c(name, path[at]);
        }
        g_ptr_array_add(names, g_string_free(name, FALSE));
        if (!path[at])
            break;
    }
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, FALSE);
}

/* Both also take the form that a report shows. */
static bool is_thread(const struct labels *labels, const char *thread)
{
    gint64 id = 0;
    if (g_ascii_string_to_signed(thread, 10, 1, INT64_MAX, &id, NULL) && id == labels->thread_id)
        return true;
    return g_strcmp0(thread, labels->thread_name) == 0 ||
           g_str_equal(thread, labels_thread(labels));
}

static bool is_in_region(const struct labels *labels, const char *region)
{
    const char *path = labels->region_path;
    if (!path)
        return false;
    size_t length = strlen(region);
    if (g_str_has_prefix(path, region) && (!path[length] || path[length] == '/'))
        return true;
    g_auto(GStrv) regions = labels_regions(labels);
    return g_strv_contains((const char *const *)regions, region);
}

static const char *region_path_of(const struct labels *labels)
{
    return labels->region_path;
}

struct criterion {
    const char *noun;
    bool (*matches)(const struct labels *labels, const char *wanted);
    const char *(*describe)(const struct labels *labels);
};

static bool fail_with_choices(const struct profile *profile, const struct criterion *criterion,
                              const char *wanted, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) choices = g_string_new(NULL);
    CATALOG_EACH(const struct labels, labels, &profile->labels) {
        const char *choice = criterion->describe(labels);
        if (!choice || !g_hash_table_add(seen, (void *)choice))
            continue;
        if (g_hash_table_size(seen) > MAX_SUGGESTIONS) {
            g_string_append(choices, ", ...");
            break;
        }
        g_string_append_printf(choices, "%s'%s'", choices->len ? ", " : "", choice);
    }
    return fail(error, "the profile has no %s '%s'; it has %s", criterion->noun, wanted,
                choices->len ? choices->str : "none");
}

static void keep_labelled(struct tally *tally, GHashTable *kept)
{
    struct tally selected;
    tally_init(&selected);
    TALLY_EACH(stack, tally) {
        if (g_hash_table_contains(kept, stack->labels))
            tally_add_from(&selected, tally, stack);
    }
    tally_replace(tally, &selected);
}

static bool select_by(struct profile *profile, const struct criterion *criterion,
                      const char *wanted, GError **error)
{
    if (!wanted)
        return true;
    g_autofree char *as_stored = text_escape_bytes(wanted);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(struct labels, labels, &profile->labels) {
        if (criterion->matches(labels, wanted) || criterion->matches(labels, as_stored))
            g_hash_table_add(kept, labels);
    }
    if (g_hash_table_size(kept) == 0)
        return fail_with_choices(profile, criterion, wanted, error);
    keep_labelled(&profile->samples, kept);
    keep_labelled(&profile->waits, kept);
    keep_labelled(&profile->calls, kept);
    timings_keep(&profile->timings, kept);
    return true;
}

bool profile_select(struct profile *profile, const char *thread, const char *region, GError **error)
{
    static const struct criterion BY_THREAD = {"thread", is_thread, labels_thread};
    static const struct criterion BY_REGION = {"region", is_in_region, region_path_of};
    return select_by(profile, &BY_THREAD, thread, error) &&
           select_by(profile, &BY_REGION, region, error);
}
