#include "symbols/perf_map.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/intern.h"
#include "support/messages.h"
#include "support/order.h"

bool is_perf_map(const struct mapping *mapping)
{
    return g_str_has_prefix(mapping->path, "/tmp/perf-") && g_str_has_suffix(mapping->path, ".map");
}

static FILE *open_map(const struct profile *profile, const char *path, GError **error)
{
    /* File times lag behind the clock, and some file systems keep only seconds. */
    enum { SLACK_S = 2 };
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    FILE *map = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;
    if (!map || fstat(descriptor, &status) != 0)
        fail(error, "%s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        fail(error, "not a regular file");
    else if (status.st_mtime + SLACK_S < profile->started_ns / NS_PER_SECOND)
        fail(error, "left by an earlier process with the same ID");
    else {
        /* Not an error: a process goes on listing code after it has written a profile. */
        if (profile->last_written_s && status.st_mtime > profile->last_written_s + SLACK_S)
            note("warning: %s is newer than the profile, so generated code may have the names of "
                 "later code or of another process",
                 path);
        return map;
    }
    if (map)
        fclose(map);
    else if (descriptor >= 0)
        close(descriptor);
    return NULL;
}

static int compare_addresses(const void *first, const void *second)
{
    const struct location *const *a = first, *const *b = second;
    return ORDER((*a)->key.address, (*b)->key.address);
}

static guint first_at_or_after(const GPtrArray *locations, uint64_t address)
{
    guint low = 0, high = locations->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (((const struct location *)locations->pdata[middle])->key.address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct stored_frames *named(struct profile *profile, const char *name)
{
    return profile_stored_frames(profile, &(struct stored_frame){.symbol = intern(name)}, 1);
}

static void name_range(struct profile *profile, const GPtrArray *locations, uint64_t start,
                       uint64_t size, const char *name)
{
    const struct stored_frames *stored = NULL;
    for (guint i = first_at_or_after(locations, start); i < locations->len; i++) {
        struct location *location = locations->pdata[i];
        if (location->key.address - start >= size)
            break;
        if (!stored)
            stored = named(profile, name);
        location->stored = stored;
    }
}

/* A line is START SIZE NAME, in hex. Of code that took the place of other code, the later counts.
 */
static void read_map(struct profile *profile, const GPtrArray *locations, FILE *map)
{
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, map) > 0;) {
        char *after_start, *name;
        uint64_t start = g_ascii_strtoull(line, &after_start, 16);
        uint64_t size = g_ascii_strtoull(after_start, &name, 16);
        if (g_ascii_isspace(*after_start) && g_ascii_isspace(*name) && *g_strstrip(name))
            name_range(profile, locations, start, size, name);
    }
    free(line);
}

static void name_from_map(struct profile *profile, const char *path, GPtrArray *locations)
{
    g_autoptr(GError) error = NULL;
    FILE *map = open_map(profile, path, &error);
    if (error) {
        note("warning: %s: %s, so generated code has no names", path, error->message);
        return;
    }
    g_ptr_array_sort(locations, compare_addresses);
    /* What the map leaves out is not to be looked up again, when the ID is another process's. */
    const struct stored_frames *unlisted = named(profile, GENERATED_CODE);
    ARRAY_EACH(struct location, location, locations)
        location->stored = unlisted;
    read_map(profile, locations, map);
    fclose(map);
}

void name_generated_code(struct profile *profile)
{
    g_autoptr(GHashTable) by_mapping =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    CATALOG_EACH(struct mapping, mapping, &profile->mappings) {
        if (is_perf_map(mapping))
            g_hash_table_insert(by_mapping, mapping, g_ptr_array_new());
    }
    if (!g_hash_table_size(by_mapping))
        return;
    CATALOG_EACH(struct location, location, &profile->locations) {
        GPtrArray *unnamed = g_hash_table_lookup(by_mapping, location->key.mapping);
        if (unnamed && !location->stored)
            g_ptr_array_add(unnamed, location);
    }
    CATALOG_EACH(struct mapping, mapping, &profile->mappings) {
        GPtrArray *unnamed = g_hash_table_lookup(by_mapping, mapping);
        if (unnamed && unnamed->len)
            name_from_map(profile, mapping->path, unnamed);
    }
}
