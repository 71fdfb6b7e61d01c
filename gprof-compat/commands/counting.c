#include "commands/counting.h"

#include <fnmatch.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "model/summary.h"
#include "model/uncounted.h"
#include "plan/doubts.h"
#include "plan/filters.h"
#include "plan/server.h"
#include "support/messages.h"

enum { MOST_PATTERN_BYTES = 3000 };

struct counting {
    GPtrArray *patterns; /* each between two stars */
    struct plan_server *server;
    size_t missed_imports; /* in the profile that was marked last */
};

/* The loader may know a library's file by another path than the user does. */
static char *pattern_of(const char *word)
{
    if (!strchr(word, '/') || !g_file_test(word, G_FILE_TEST_IS_REGULAR))
        return g_strconcat("*", word, "*", NULL);
    GString *pattern = g_string_new("*");
    for (const char *next = strrchr(word, '/') + 1; *next; next++)
        g_string_append_printf(pattern, "%s%c", strchr("*?[\\", *next) ? "\\" : "", *next);
    return g_string_free(g_string_append_c(pattern, '*'), FALSE);
}

static GPtrArray *parse_patterns(const char *option)
{
    GPtrArray *patterns = g_ptr_array_new();
    g_auto(GStrv) words = g_strsplit(option, ",", 0);
    size_t size = 0;
    for (char **word = words; *word; word++) {
        if (!*g_strstrip(*word))
            continue;
        char *pattern = pattern_of(*word);
        g_ptr_array_add(patterns, pattern);
        size += strlen(pattern) + strlen(",");
    }
    if (size > MOST_PATTERN_BYTES)
        fatal_usage("--calls takes at most %d bytes of patterns", MOST_PATTERN_BYTES);
    return patterns;
}

struct counting *counting_new(const char *option, const char *program)
{
    if (!option)
        return NULL;
    struct utsname system;
    if (uname(&system) == 0 && !g_str_equal(system.machine, "x86_64"))
        fatal("--calls works only on x86-64, and this is %s; for exact calls, build with -pg",
              system.machine);
    struct counting *counting = g_new0(struct counting, 1);
    counting->patterns = parse_patterns(option);
    counting->server = plan_server_new();
    g_autofree char *path = g_find_program_in_path(program);
    if (path)
        plan_server_prepare(counting->server, path);
    return counting;
}

char **counting_environment(const struct counting *counting, char **environment)
{
    if (!counting)
        return g_environ_unsetenv(environment, PLANNER_VARIABLE);
    g_autoptr(GString) value = g_string_new(NULL);
    g_string_printf(value, "%s %s %u %u ", counting->server->name, counting->server->secret,
                    geteuid(), filters_known_harmless());
    ARRAY_EACH(const char, pattern, counting->patterns) {
        g_string_append_printf(value, "%s,", pattern);
    }
    return g_environ_setenv(environment, PLANNER_VARIABLE, value->str, TRUE);
}

void counting_start(struct counting *counting)
{
    if (counting)
        plan_server_start(counting->server);
}

void counting_stop(struct counting *counting)
{
    if (counting)
        plan_server_stop(counting->server);
}

double counting_start_up_seconds(const struct counting *counting)
{
    const double per_tap = 6e-6;
    return counting ? per_tap * (double)counting->server->taps_sent : 0;
}

/* As the runtime's library_is_wanted. */
static bool matches(const char *pattern, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return fnmatch(pattern, strchr(pattern, '/') ? path : name, FNM_CASEFOLD) == 0;
}

static bool is_wanted(const struct counting *counting, const char *path)
{
    ARRAY_EACH(const char, pattern, counting->patterns) {
        if (matches(pattern, path))
            return !is_system_library(path);
    }
    return false;
}

static bool is_same_file(const struct served_file *file, const struct mapping *mapping)
{
    if (file->build_id && *file->build_id)
        return g_str_equal(mapping->key.build_id, file->build_id);
    g_autofree char *theirs = realpath(mapping->path, NULL), *ours = realpath(file->path, NULL);
    return theirs && ours ? g_str_equal(theirs, ours) : g_str_equal(mapping->path, file->path);
}

static void give_up_on(struct profile *profile, struct mapping *mapping, const char *reason)
{
    g_autofree char *name = g_path_get_basename(mapping->path);
    g_autofree char *line = g_strdup_printf(UNCOUNTED_MODULE "%s: %s", name, reason);
    summary_add(profile->summary, line);
    uncounted_add_all(profile, mapping);
}

static GHashTable *list_missed_imports(const struct counting *counting)
{
    GHashTable *missed = g_hash_table_new(g_str_hash, g_str_equal);
    ARRAY_EACH(const struct served_file, file, counting->server->files) {
        if (!file->was_asked_for || !file->plan)
            continue;
        const char *names = module_missed_names(file->plan);
        for (size_t at = 0; at < file->plan->missed_names_size; at += strlen(names + at) + 1)
            g_hash_table_add(missed, (void *)(names + at));
    }
    return missed;
}

/* Where a library does not count its own calls, its callers' exits do. Returns how many
 * functions it has marked. */
static size_t mark_missed_imports(struct profile *profile, const struct mapping *mapping,
                                  GHashTable *missed)
{
    struct image *image = g_hash_table_size(missed) ? image_open(mapping->path, NULL) : NULL;
    if (!image)
        return 0;
    g_autoptr(GArray) offsets = image_find_exports(image, missed);
    for (guint i = 0; i < offsets->len; i++)
        uncounted_add(profile, mapping, g_array_index(offsets, uint64_t, i));
    image_close(image);
    return offsets->len;
}

static void mark_mapping(struct counting *counting, struct profile *profile,
                         struct mapping *mapping, GHashTable *missed, GHashTable *failed)
{
    bool is_served = false, is_planned = false;
    ARRAY_EACH(const struct served_file, file, counting->server->files) {
        if (!file->was_asked_for || !is_same_file(file, mapping))
            continue;
        is_served = true;
        is_planned |= file->plan != NULL;
        if (file->reason)
            give_up_on(profile, mapping, file->reason);
        if (mapping->is_uncounted)
            g_hash_table_add(failed, (void *)file);
        for (size_t i = 0; file->plan && i < file->plan->plan.left_out_count; i++)
            uncounted_add(profile, mapping, plan_left_out(&file->plan->plan)[i].file_offset);
    }
    if (!is_served && !mapping->is_uncounted && is_wanted(counting, mapping->path))
        give_up_on(profile, mapping, "it has no _init, or was loaded by another name or dlmopen");
    if (!is_planned && !mapping->is_uncounted)
        counting->missed_imports += mark_missed_imports(profile, mapping, missed);
}

static void tell_counted(const struct counting *counting, GHashTable *failed)
{
    size_t modules = 0, counted = 0, left_out = 0, by_doubt[DOUBT_COUNT] = {0};
    const char *path = NULL;
    ARRAY_EACH(const struct served_file, file, counting->server->files) {
        if (!file->was_asked_for || !file->plan || g_hash_table_contains(failed, file))
            continue;
        modules++;
        path = file->path;
        counted += file->plan->counted;
        left_out += file->plan->plan.left_out_count;
        for (size_t i = 0; i < file->plan->plan.left_out_count; i++)
            by_doubt[plan_left_out(&file->plan->plan)[i].doubt % DOUBT_COUNT]++;
    }
    if (!modules)
        return;
    g_autofree char *where =
        modules == 1 ? g_path_get_basename(path) : g_strdup_printf("%zu modules", modules);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "counted the calls of %zu of %zu functions in %s", counted,
                    counted + left_out, where);
    if (left_out)
        g_string_append_printf(line, "; could not count %zu", left_out);
    const char *separator = ": ";
    for (enum doubt doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++) {
        if (!by_doubt[doubt])
            continue;
        g_string_append_printf(line, "%s%zu %s", separator, by_doubt[doubt], doubt_text(doubt));
        separator = ", ";
    }
    note("%s", line->str);
    if (counting->missed_imports)
        note("could not count %zu of the functions in other libraries, which may be called from a "
             "register",
             counting->missed_imports);
}

static void check_pattern(const struct counting *counting, const char *pattern)
{
    bool matches_system = false;
    ARRAY_EACH(const struct served_file, file, counting->server->files) {
        if (!file->was_asked_for || !matches(pattern, file->path))
            continue;
        if (!is_system_library(file->path))
            return;
        matches_system = true;
    }
    int length = (int)strlen(pattern) - 2;
    if (matches_system)
        note(
            "'%.*s' matches only libc or its kin, which --calls never changes; calls into them are "
            "counted by caller",
            length, pattern + 1);
    else
        note("no library that was loaded matches '%.*s'", length, pattern + 1);
}

/* Returns whether there were any. */
static bool tell_failures(const struct profile *profile)
{
    bool has_failures = false;
    g_autoptr(GPtrArray) lines = summary_lines(profile->summary);
    ARRAY_EACH(const char, line, lines) {
        if (!g_str_has_prefix(line, UNCOUNTED_MODULE))
            continue;
        bool has_remedy = strstr(line, "started under a seccomp") || strstr(line, "or tracer");
        note("%s%s", line, has_remedy ? "; GMON2_PATCH=on counts them all the same" : "");
        has_failures = true;
    }
    return has_failures;
}

void counting_add_to(struct counting *counting, struct profile *profile, bool quiet)
{
    if (!counting)
        return;
    counting->missed_imports = 0;
    g_autoptr(GHashTable) missed = list_missed_imports(counting);
    g_autoptr(GHashTable) failed = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(struct mapping, mapping, &profile->mappings) {
        mark_mapping(counting, profile, mapping, missed, failed);
    }
    if (!quiet)
        tell_counted(counting, failed);
    if (tell_failures(profile))
        return;
    ARRAY_EACH(const char, pattern, counting->patterns) {
        check_pattern(counting, pattern);
    }
}
