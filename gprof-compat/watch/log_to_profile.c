#include "watch/wait_log.h"

#include "model/summary.h"
#include "support/intern.h"
#include "support/text.h"

struct conversion {
    struct profile *profile;
    GHashTable *with_pid;  /* lists of the profile's own processes, the last one first */
    GHashTable *processes; /* by struct logged_process */
    GHashTable *names;     /* the profile's own labels, by thread ID */
    GHashTable *locations; /* by struct code_place */
};

/* As the profile's files have it. */
static const char *stored_text(const char *text)
{
    g_autofree char *valid = text && *text ? text_escape_bytes(text) : NULL;
    return valid ? intern(valid) : NULL;
}

static bool ran_before_exec(const struct logged_process *logged, const struct process *process)
{
    if (logged->parent && stored_text(logged->parent->command) == process->key.command)
        return true;
    while ((logged = logged->before_exec)) {
        if (stored_text(logged->command) == process->key.command)
            return true;
    }
    return false;
}

/* A server may have changed its title since the last look. */
static struct process *own_process(struct conversion *conversion,
                                   const struct logged_process *logged)
{
    GSList *same_id = g_hash_table_lookup(conversion->with_pid, GINT_TO_POINTER(logged->id));
    for (GSList *item = same_id; item; item = item->next) {
        if (((struct process *)item->data)->key.command == stored_text(logged->command))
            return item->data;
    }
    return same_id && !logged->did_exec && !ran_before_exec(logged, same_id->data) ? same_id->data
                                                                                   : NULL;
}

static int64_t inherited_rank(struct conversion *conversion, const struct logged_process *logged)
{
    for (; logged; logged = logged->parent) {
        const GSList *same = g_hash_table_lookup(conversion->with_pid, GINT_TO_POINTER(logged->id));
        if (same)
            return process_rank(same->data);
    }
    return NO_RANK;
}

/* One that never ran long enough for a sample is new to the profile. */
static struct process *process_for(struct conversion *conversion,
                                   const struct logged_process *logged)
{
    struct process *process = g_hash_table_lookup(conversion->processes, logged);
    if (process || !logged->id)
        return process;
    process = own_process(conversion, logged);
    if (!process)
        process = process_in(&conversion->profile->processes, logged->id,
                             inherited_rank(conversion, logged), stored_text(logged->command));
    g_hash_table_insert(conversion->processes, (void *)logged, process);
    return process;
}

static const struct labels *labels_for(struct conversion *conversion, const struct wait_key *key,
                                       const struct process *process)
{
    const struct labels *own =
        g_hash_table_lookup(conversion->names, GINT_TO_POINTER(key->thread->id));
    bool is_named = key->thread->id && own && own->process == process;
    return profile_labels(
        conversion->profile,
        (struct labels){
            .thread_id = key->thread->id,
            .process = process,
            .wait = wait_reason_name(key->reason),
            .thread_name = is_named ? own->thread_name : stored_text(key->thread->name),
            .region = key->region ? stored_text(key->region->name) : NULL,
            .region_path = key->region ? stored_text(key->region->path) : NULL,
        });
}

static const char *marker_at(uintptr_t address)
{
    static const char *const MARKERS[] = {
        [STACK_TRUNCATED] = "[truncated]", [STACK_OMITTED] = "[omitted]",
        [STACK_GUESSED] = "[guessed]",     [FRAME_PAST_LIMIT] = "[other]",
        [FRAME_NOT_SEEN] = "[not seen]",
    };
    return address && address < G_N_ELEMENTS(MARKERS) ? intern(MARKERS[address]) : NULL;
}

/* The runtime knows a library by the loader's name for it, which may be a link. */
static struct mapping *mapping_for(struct profile *profile, const struct code_file *file)
{
    CATALOG_EACH(struct mapping, mapping, &profile->mappings) {
        if (*file->build_id && g_str_equal(mapping->key.build_id, file->build_id) &&
            mapping->key.file_offset == file->code_file_offset)
            return mapping;
    }
    struct mapping *mapping =
        profile_mapping(profile, file->path, file->build_id, file->code_file_offset);
    if (!mapping->limit) {
        mapping->start = file->code_start;
        mapping->limit = file->code_end;
    }
    return mapping;
}

static const struct location *location_for(struct conversion *conversion,
                                           const struct code_place *place)
{
    struct profile *profile = conversion->profile;
    struct location *location = g_hash_table_lookup(conversion->locations, place);
    if (location)
        return location;
    if (place->file) {
        const struct mapping *mapping = mapping_for(profile, place->file);
        location = profile_location(
            profile, mapping, mapping->start + (place->address - place->file->code_start), NULL);
    } else {
        const char *marker = marker_at(place->address);
        location = profile_location(profile, NULL, marker ? 0 : place->address, marker);
    }
    g_hash_table_insert(conversion->locations, (void *)place, location);
    return location;
}

static void add_wait(struct conversion *conversion, const struct logged_wait *wait)
{
    const struct logged_stack *stack = wait->key.stack;
    const struct location *frames[STACK_MAX_FRAMES + 1];
    for (size_t i = 0; i < stack->depth; i++)
        frames[i] = location_for(conversion, stack->frames[i]);
    struct process *process = process_for(conversion, wait->key.thread->process);
    tally_add(&conversion->profile->waits, labels_for(conversion, &wait->key, process), frames,
              stack->depth, wait->time);
    if (conversion->profile->sums_processes && process_is_identified(process))
        process_add_summed_waiting(process, wait->time);
}

static void index_profile(struct conversion *conversion)
{
    CATALOG_EACH(struct process, process, &conversion->profile->processes) {
        void *id = GINT_TO_POINTER(process->key.pid);
        GSList *others = g_hash_table_lookup(conversion->with_pid, id);
        g_hash_table_steal(conversion->with_pid, id);
        g_hash_table_insert(conversion->with_pid, id, g_slist_prepend(others, process));
    }
    CATALOG_EACH(struct labels, labels, &conversion->profile->labels) {
        g_hash_table_insert(conversion->names, GINT_TO_POINTER(labels->thread_id), labels);
    }
}

void wait_log_add_to(const struct wait_log *log, struct profile *profile)
{
    g_autoptr(GHashTable) with_pid =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) locations = g_hash_table_new(NULL, NULL);
    struct conversion conversion = {profile, with_pid, processes, names, locations};
    index_profile(&conversion);
    CATALOG_EACH(const struct logged_wait, wait, &log->waits) {
        if (wait->time > 0 && wait->key.thread)
            add_wait(&conversion, wait);
    }
    profile->has_waits = true;
    profile->lacks_waits = false;
    if (log->reached_limit)
        summary_add(profile->summary, "processes past the limit on waiting stacks: 1");
}
