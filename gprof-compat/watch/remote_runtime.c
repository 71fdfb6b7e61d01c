#include "watch/remote_runtime.h"

#include "../../lib/record/label.h"
#include "watch/remote_memory.h"

enum {
    REFRESH_NS = 1000000,
    SEARCH_PAUSE_NS_PER_THREAD = 20000,
    /* The process may have written anything over its lists. */
    MAX_RECORDERS = 1 << 17,
    MAX_REGION_DEPTH = 65,
    MAX_RECORDER_SIZE = 4096,
    MAX_CPU_TIMES = 16,
    MAX_REGIONS = 100000,
};

void remote_runtime_init(struct remote_runtime *runtime, struct address_space *space)
{
    *runtime = (struct remote_runtime){.space = space,
                                       .recorders = g_hash_table_new(NULL, NULL),
                                       .regions = g_hash_table_new(NULL, NULL)};
}

void remote_runtime_clear(struct remote_runtime *runtime)
{
    g_hash_table_unref(runtime->recorders);
    g_hash_table_unref(runtime->regions);
}

static bool read_bytes(const struct remote_runtime *runtime, uintptr_t address, void *bytes,
                       size_t size)
{
    return remote_read(runtime->space->reader.thread, address, bytes, size);
}

static uintptr_t pointer_at(const struct remote_runtime *runtime, uintptr_t address)
{
    return remote_pointer(runtime->space->reader.thread, address);
}

/* Of a linked and a preloaded copy, one stands aside and has no threads. */
static void find_view(struct remote_runtime *runtime)
{
    uintptr_t before = runtime->address;
    g_autoptr(GArray) views = address_space_runtimes(runtime->space);
    runtime->listing = runtime->space->listings;
    runtime->address = 0;
    for (guint i = 0; i < views->len && !runtime->address; i++) {
        uintptr_t address = g_array_index(views, uintptr_t, i);
        if (read_bytes(runtime, address, &runtime->view, sizeof runtime->view) &&
            pointer_at(runtime, (uintptr_t)runtime->view.first_recorder))
            runtime->address = address;
    }
    if (runtime->address != before) {
        g_hash_table_remove_all(runtime->recorders);
        g_hash_table_remove_all(runtime->regions);
    }
}

void remote_runtime_refresh(struct remote_runtime *runtime)
{
    struct address_space *space = runtime->space;
    if (space->now - runtime->refreshed_at < REFRESH_NS && runtime->listing == space->listings)
        return;
    runtime->refreshed_at = space->now;
    if (!runtime->address || runtime->listing != space->listings)
        find_view(runtime);
    uint8_t gate = 0;
    if (runtime->address && !read_bytes(runtime, (uintptr_t)runtime->view.gate, &gate, sizeof gate))
        runtime->address = 0;
    runtime->is_off = runtime->address && !gate;
}

struct address_range remote_runtime_code(const struct remote_runtime *runtime)
{
    if (!runtime->address)
        return (struct address_range){0};
    return (struct address_range){(uintptr_t)runtime->view.code_start,
                                  (uintptr_t)runtime->view.code_end};
}

struct recorder_copy {
    pid_t owner;
    uintptr_t next;
    struct remote_thread thread;
};

/* All zero if it cannot be read. */
static struct recorder_copy read_recorder(const struct remote_runtime *runtime, uintptr_t address)
{
    const struct outside_view *view = &runtime->view;
    struct recorder_copy copy = {.thread.recorder = address};
    uint8_t bytes[MAX_RECORDER_SIZE], is_paused = 0;
    uint64_t times[MAX_CPU_TIMES] = {0};
    const struct {
        size_t offset, size;
        void *to;
    } members[] = {
        {view->thread_id, sizeof copy.owner, &copy.owner},
        {view->next_recorder, sizeof copy.next, &copy.next},
        {view->current_ledger, sizeof copy.thread.ledger, &copy.thread.ledger},
        {view->is_paused, sizeof is_paused, &is_paused},
        {view->cpu_times, MIN(view->cpu_time_count, MAX_CPU_TIMES) * sizeof *times, times},
    };
    size_t size = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        size = MAX(size, members[i].offset + members[i].size);
    if (!address || size > sizeof bytes || !read_bytes(runtime, address, bytes, size))
        return (struct recorder_copy){0};
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        memcpy(members[i].to, bytes + members[i].offset, members[i].size);
    for (size_t i = 0; i < MAX_CPU_TIMES; i++)
        copy.thread.sample_stamp += times[i];
    copy.thread.is_paused = is_paused;
    return copy;
}

/* The newest recorder comes first, so a new thread is found at once. */
static struct remote_thread search_recorders(struct remote_runtime *runtime, pid_t id)
{
    uintptr_t next = pointer_at(runtime, (uintptr_t)runtime->view.first_recorder);
    if (g_hash_table_size(runtime->recorders) > MAX_RECORDERS)
        g_hash_table_remove_all(runtime->recorders);
    int64_t count = 0;
    for (; next && count < MAX_RECORDERS; count++) {
        struct recorder_copy copy = read_recorder(runtime, next);
        g_hash_table_insert(runtime->recorders, GINT_TO_POINTER(copy.owner), (void *)next);
        if (copy.owner == id)
            return copy.thread;
        next = copy.next;
    }
    runtime->next_search = runtime->space->now + count * SEARCH_PAUSE_NS_PER_THREAD;
    return (struct remote_thread){0};
}

struct remote_thread remote_thread_with(struct remote_runtime *runtime, pid_t id)
{
    if (!runtime->address)
        return (struct remote_thread){0};
    struct recorder_copy known = read_recorder(
        runtime, (uintptr_t)g_hash_table_lookup(runtime->recorders, GINT_TO_POINTER(id)));
    if (known.owner == id)
        return known.thread;
    return runtime->space->now >= runtime->next_search ? search_recorders(runtime, id)
                                                       : (struct remote_thread){0};
}

/* Processes share them. NULL past the limit. */
static const struct remote_region *region_named(const char *name, const char *path)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    struct remote_region *region = g_hash_table_lookup(known, path);
    if (!region && g_hash_table_size(known) < MAX_REGIONS) {
        region = g_new(struct remote_region, 1);
        *region = (struct remote_region){g_strdup(name), g_strdup(path)};
        g_hash_table_insert(known, region->path, region);
    }
    return region;
}

static const struct remote_region *read_region(const struct remote_runtime *runtime,
                                               uintptr_t label)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autofree char *innermost = NULL;
    for (unsigned depth = 0; label && depth < MAX_REGION_DEPTH; depth++) {
        char name[LABEL_MAX_LENGTH + 1] = "";
        remote_read_some(runtime->space->reader.thread,
                         pointer_at(runtime, label + runtime->view.name), name, sizeof name - 1);
        g_autoptr(GString) escaped = g_string_new(name);
        g_string_replace(escaped, "\\", "\\\\", 0);
        g_string_replace(escaped, "/", "\\/", 0);
        g_string_prepend(path, g_string_append(escaped, innermost ? "/" : "")->str);
        if (!innermost)
            innermost = g_strdup(name);
        label = pointer_at(runtime, label + runtime->view.outer_region);
    }
    return region_named(innermost, path->str);
}

const struct remote_region *remote_region_of(struct remote_runtime *runtime,
                                             const struct remote_thread *thread)
{
    uintptr_t label =
        thread->ledger ? pointer_at(runtime, thread->ledger + runtime->view.region) : 0;
    if (!label)
        return NULL;
    const struct remote_region *region = g_hash_table_lookup(runtime->regions, (void *)label);
    if (!region && (region = read_region(runtime, label)))
        g_hash_table_insert(runtime->regions, (void *)label, (void *)region);
    return region;
}

bool remote_last_sample(struct remote_runtime *runtime, const struct remote_thread *thread,
                        struct short_stack *stack)
{
    uintptr_t recorder = thread->recorder;
    struct short_stack again;
    if (!recorder ||
        !read_bytes(runtime, recorder + runtime->view.last_stack, stack, sizeof *stack) ||
        stack->depth == 0 || stack->depth > G_N_ELEMENTS(stack->frames) ||
        !read_bytes(runtime, recorder + runtime->view.last_stack, &again, sizeof again) ||
        again.depth != stack->depth ||
        memcmp(again.frames, stack->frames, stack->depth * sizeof *stack->frames) != 0)
        return false;
    /* The thread may have lost its core halfway through the walk. */
    uint64_t last = stack->frames[stack->depth - 1];
    return last == STACK_TRUNCATED || is_outermost_frame(runtime->space, last);
}
