/* The kernel gives out IDs in order and shows the last, so only new IDs need be looked at. A census
 * now and then finds what that misses. */
#include "watch/family.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CENSUS_PAUSE_NS = 250000000,
    LONGEST_CENSUS_PAUSE_NS = 2000000000,
    CENSUS_PAUSE_PER_COST = 200,
    MAX_NEW_IDS = 1024,
    /* An ID is given out before /proc has it, and its parent may lose its core in between. */
    MAX_TRIES = 8,
    MAX_GENERATIONS = 256,
};

struct awaited_id {
    pid_t id;
    unsigned tries;
};

static struct watched_process *process_with(const struct family *family, pid_t id)
{
    return g_hash_table_lookup(family->processes, GINT_TO_POINTER(id));
}

static bool has(GHashTable *table, pid_t id)
{
    return g_hash_table_contains(table, GINT_TO_POINTER(id));
}

static void add_thread(struct family *family, struct watched_process *process,
                       const struct task_status *status, int64_t born_after)
{
    if (has(family->threads, status->id.thread))
        return;
    struct watched_thread *thread = watched_thread_new(process, status, born_after, family->began);
    process->threads++;
    g_hash_table_insert(family->threads, GINT_TO_POINTER(status->id.thread), thread);
    g_ptr_array_add(family->newcomers, thread);
}

static void find_threads(struct family *family, struct watched_process *process, int64_t born_after)
{
    enum { OWN_LINKS = 2 };
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", process->id);
    struct stat folder;
    if (stat(path, &folder) != 0 || folder.st_nlink == process->threads + OWN_LINKS)
        return;
    g_autoptr(GArray) ids = list_threads(process->id);
    struct task_status status;
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i);
        if (!has(family->threads, id) && read_task_status(id, &status) &&
            status.id.process == process->id)
            add_thread(family, process, &status, born_after);
    }
}

static void add_process(struct family *family, const struct task_status *status, int64_t born_after)
{
    struct watched_process *process =
        watched_process_new(family->log, status, process_with(family, status->parent));
    g_hash_table_insert(family->processes, GINT_TO_POINTER(process->id), process);
    add_thread(family, process, status, born_after);
    find_threads(family, process, born_after);
}

static bool is_decided(const struct family *family, pid_t id)
{
    return id <= 0 || id == getpid() || has(family->processes, id) || has(family->strangers, id);
}

/* Decides on a process, and before that on its ancestors. */
static void consider_process(struct family *family, struct task_status status, int64_t born_after)
{
    g_autoptr(GArray) line = g_array_new(FALSE, FALSE, sizeof status);
    g_array_append_val(line, status);
    while (line->len < MAX_GENERATIONS && status.id.process != family->root &&
           !is_decided(family, status.parent)) {
        /* It has just lost its parent, and the next census will see the new one. */
        if (!read_task_status(status.parent, &status))
            return;
        g_array_append_val(line, status);
    }
    for (guint i = line->len; i-- > 0;) {
        const struct task_status *next = &g_array_index(line, struct task_status, i);
        if (next->id.process == family->root || next->parent == family->root ||
            has(family->processes, next->parent))
            add_process(family, next, i ? 0 : born_after);
        else
            g_hash_table_add(family->strangers, GINT_TO_POINTER(next->id.process));
    }
}

/* False if /proc does not have it. */
static bool consider_new_id(struct family *family, pid_t id)
{
    struct task_status status;
    if (has(family->threads, id))
        return true;
    if (!read_task_status(id, &status))
        return false;
    g_hash_table_remove(family->strangers, GINT_TO_POINTER(id));
    struct watched_process *process = process_with(family, status.id.process);
    if (process)
        add_thread(family, process, &status, family->updated_at);
    else if (status.id.process == id && !is_decided(family, id))
        consider_process(family, status, family->updated_at);
    return true;
}

static void take_census(struct family *family)
{
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) ids = list_processes();
    struct task_status status;
    for (guint i = 0; i < ids->len; i++) {
        pid_t id = g_array_index(ids, pid_t, i);
        struct watched_process *process = process_with(family, id);
        if (process)
            find_threads(family, process, 0);
        else if (!is_decided(family, id) && read_task_status(id, &status))
            consider_process(family, status, 0);
        if (has(family->strangers, id))
            g_hash_table_add(present, GINT_TO_POINTER(id));
    }
    g_hash_table_unref(family->strangers);
    family->strangers = g_steal_pointer(&present);
}

/* 0 if the kernel does not say. */
static pid_t last_id_given(const struct family *family)
{
    char text[128] = "";
    const char *space =
        pread(family->load_file, text, sizeof text - 1, 0) > 0 ? strrchr(text, ' ') : NULL;
    return space ? (pid_t)strtol(space, NULL, 10) : 0;
}

static void try_awaited_ids(struct family *family)
{
    guint kept = 0;
    for (guint i = 0; i < family->awaited->len; i++) {
        struct awaited_id awaited = g_array_index(family->awaited, struct awaited_id, i);
        awaited.tries++;
        /* Most that are missing have already ended, so only some rounds try. */
        bool is_due = (awaited.tries & (awaited.tries - 1)) == 0;
        if (!(is_due && consider_new_id(family, awaited.id)) && awaited.tries < MAX_TRIES)
            g_array_index(family->awaited, struct awaited_id, kept++) = awaited;
    }
    g_array_set_size(family->awaited, kept);
}

void family_update(struct family *family)
{
    int64_t now = watch_clock();
    pid_t last = last_id_given(family);
    bool can_follow = last >= family->last_id && last - family->last_id <= MAX_NEW_IDS;
    for (pid_t id = family->last_id + 1; can_follow && family->updated_at && id <= last; id++)
        g_array_append_val(family->awaited, ((struct awaited_id){id, 0}));
    try_awaited_ids(family);
    if (!can_follow || now >= family->next_census) {
        int64_t start = watch_clock();
        guint before = family->newcomers->len;
        take_census(family);
        /* One that finds much takes long for that reason. */
        int64_t cost = family->newcomers->len > before ? 0 : watch_clock() - start;
        family->next_census =
            now + CLAMP(cost * CENSUS_PAUSE_PER_COST, CENSUS_PAUSE_NS, LONGEST_CENSUS_PAUSE_NS);
    }
    family->last_id = last;
    family->updated_at = now;
}

void family_init(struct family *family, struct wait_log *log, pid_t root)
{
    *family = (struct family){
        .log = log,
        .root = root,
        .began = watch_clock(),
        .processes = g_hash_table_new(NULL, NULL),
        .threads = g_hash_table_new(NULL, NULL),
        .strangers = g_hash_table_new(NULL, NULL),
        .newcomers = g_ptr_array_new(),
        .load_file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC),
        .awaited = g_array_new(FALSE, FALSE, sizeof(struct awaited_id)),
    };
}

void family_clear(struct family *family)
{
    g_hash_table_unref(family->processes);
    g_hash_table_unref(family->threads);
    g_hash_table_unref(family->strangers);
    g_ptr_array_unref(family->newcomers);
    g_array_unref(family->awaited);
    if (family->load_file >= 0)
        close(family->load_file);
}

void family_remove(struct family *family, struct watched_thread *thread)
{
    struct watched_process *process = thread->process;
    g_hash_table_remove(family->threads, GINT_TO_POINTER(thread->id.thread));
    watched_thread_free(thread);
    if (--process->threads)
        return;
    g_hash_table_remove(family->processes, GINT_TO_POINTER(process->id));
    watched_process_free(process);
}
