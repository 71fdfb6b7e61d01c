#include "watch/code_copies.h"

#include <glob.h>
#include <stdlib.h>

#include "support/thread.h"
#include "symbols/perf_map.h"
#include "tail_calls/code.h"
#include "watch/memory_map.h"
#include "watch/proc_files.h"

enum { PAUSE_US = 200000, MOST_ANCESTORS = 256 };

/* Code that was mapped from a file. */
struct area {
    uint64_t start, end, file_offset;
    char *path;
};

struct generator {
    unsigned sightings;
    GHashTable *areas; /* by start */
};

static struct {
    pid_t root;
    GThread *thread;
    GAsyncQueue *stop;
    GHashTable *generators; /* by the path of the perf map; the thread's until it has ended */
} watch;

static bool is_of_the_run(pid_t process)
{
    struct task_status status;
    for (int i = 0; i < MOST_ANCESTORS && read_task_status(process, &status); i++) {
        if (process == watch.root)
            return true;
        process = status.parent;
    }
    return false;
}

static void free_area(void *area)
{
    g_free(((struct area *)area)->path);
    g_free(area);
}

static void note_areas(struct generator *generator, pid_t process)
{
    g_autofree char *maps = task_read_all((struct task_id){process, process}, "maps");
    struct map_line line;
    for (char *rest = maps; take_map_line(&rest, &line);) {
        if (*line.path != '/' || line.is_deleted || !g_str_has_prefix(line.rights, "r-x"))
            continue;
        struct area *area = g_new(struct area, 1);
        *area = (struct area){line.start, line.end, line.file_offset, g_strdup(line.path)};
        g_hash_table_replace(generator->areas, &area->start, area);
    }
}

static void look_at(const char *perf_map)
{
    pid_t process = (pid_t)strtol(strchr(perf_map, '-') + 1, NULL, 10);
    if (!is_of_the_run(process))
        return;
    struct generator *generator = g_hash_table_lookup(watch.generators, perf_map);
    if (!generator) {
        generator = g_new0(struct generator, 1);
        generator->areas = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_area);
        g_hash_table_insert(watch.generators, g_strdup(perf_map), generator);
    }
    /* Ever more seldom: a copy is made early, and reading the list holds up the process's mmap. */
    generator->sightings++;
    if (!(generator->sightings & (generator->sightings - 1)))
        note_areas(generator, process);
}

static void *keep_watch(G_GNUC_UNUSED void *nothing)
{
    while (!g_async_queue_timeout_pop(watch.stop, PAUSE_US)) {
        glob_t maps;
        if (glob("/tmp/perf-[0-9]*.map", GLOB_NOSORT, NULL, &maps) != 0)
            continue;
        for (size_t i = 0; i < maps.gl_pathc; i++)
            look_at(maps.gl_pathv[i]);
        globfree(&maps);
    }
    return NULL;
}

void code_copies_watch(pid_t root)
{
    watch.root = root;
    watch.stop = g_async_queue_new();
    watch.generators = g_hash_table_new(g_str_hash, g_str_equal);
    watch.thread = start_helper_thread("code copies", keep_watch, NULL, NULL);
}

/* Only a binary of the profile is known to be the build that ran. */
static struct binary *binary_at(struct symbolizer *symbolizer, const char *path)
{
    CATALOG_EACH(const struct mapping, mapping, &symbolizer->profile->mappings) {
        g_autofree char *real = realpath(mapping->path, NULL);
        if (g_strcmp0(real, path) == 0)
            return modules_binary(symbolizer->modules, mapping);
    }
    return NULL;
}

static void place_area(struct symbolizer *symbolizer, const struct area *area, GPtrArray *unnamed,
                       GHashTable *originals)
{
    struct binary *binary = NULL;
    ARRAY_EACH(struct location, location, unnamed) {
        uint64_t distance = location->key.address - area->start;
        if (distance >= area->end - area->start)
            continue;
        if (!binary && !(binary = binary_at(symbolizer, area->path)))
            return;
        uint64_t address = binary_address_of_offset(binary, area->file_offset + distance);
        const struct location *original = address ? location_in(symbolizer, binary, address) : NULL;
        if (original)
            g_hash_table_insert(originals, location, (void *)original);
    }
}

static void place_areas(struct symbolizer *symbolizer, const struct mapping *mapping,
                        GHashTable *areas, GHashTable *originals)
{
    g_autoptr(GPtrArray) unnamed = g_ptr_array_new();
    CATALOG_EACH(struct location, location, &symbolizer->profile->locations) {
        if (location->key.mapping == mapping &&
            g_strcmp0(location_stored_symbol(location), GENERATED_CODE) == 0)
            g_ptr_array_add(unnamed, location);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, areas);
    for (void *area; g_hash_table_iter_next(&each, NULL, &area);)
        place_area(symbolizer, area, unnamed, originals);
}

static void use_originals(struct tally *tally, GHashTable *originals)
{
    const struct location *frames[MAX_STACK_DEPTH];
    struct tally moved;
    tally_init(&moved);
    TALLY_EACH(stack, tally) {
        for (size_t i = 0; i < stack->depth; i++) {
            const struct location *original = g_hash_table_lookup(originals, stack->frames[i]);
            frames[i] = original ? original : stack->frames[i];
        }
        tally_add(&moved, stack->labels, frames, stack->depth, tally_amount(tally, stack));
    }
    tally_replace(tally, &moved);
}

void code_copies_resolve(struct symbolizer *symbolizer)
{
    if (watch.thread) {
        g_async_queue_push(watch.stop, &watch);
        g_thread_join(g_steal_pointer(&watch.thread));
    }
    struct profile *profile = symbolizer->profile;
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        const struct generator *generator = g_hash_table_lookup(watch.generators, mapping->path);
        if (generator)
            place_areas(symbolizer, mapping, generator->areas, originals);
    }
    struct tally *tallies[] = {&profile->samples, &profile->waits, &profile->calls};
    for (size_t i = 0; g_hash_table_size(originals) && i < G_N_ELEMENTS(tallies); i++)
        use_originals(tallies[i], originals);
}
