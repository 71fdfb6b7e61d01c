#include "window/target.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/binary_search.h"
#include "watch/memory_map.h"

static bool read_through(pid_t id, pid_t thread, struct target *target)
{
    g_autofree char *status = task_read_all((struct task_id){id, thread}, "status");
    char state = *status_field(status, "State");
    if (!state || state == 'Z' || state == 'X')
        return false;
    *target = (struct target){.id = status_id(status, "Tgid", 0), .thread = thread};
    target->is_stopped = g_ascii_toupper(state) == 'T';
    target->inner_id = status_id(status, "NStgid", target->id);
    const char *effective = strchr(status_field(status, "Uid"), '\t');
    target->user = effective ? (uid_t)strtoul(effective, NULL, 10) : 0;
    struct stat namespace;
    target->pid_namespace =
        stat(task_path(target_task(target), "ns/pid").text, &namespace) == 0 ? namespace.st_ino : 0;
    return true;
}

bool target_read(pid_t id, struct target *target)
{
    if (read_through(id, id, target))
        return true;
    g_autoptr(GArray) threads = list_threads(id);
    for (guint i = 0; i < threads->len; i++) {
        if (read_through(id, g_array_index(threads, pid_t, i), target))
            return true;
    }
    return false;
}

void add_descendants(GHashTable *ids)
{
    g_autoptr(GArray) all = list_processes();
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = 0; i < all->len; i++) {
        pid_t id = g_array_index(all, pid_t, i);
        pid_t parent = read_task_stat((struct task_id){id, id}).parent;
        g_array_append_val(parents, parent);
    }
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint i = 0; i < all->len; i++) {
            pid_t id = g_array_index(all, pid_t, i), parent = g_array_index(parents, pid_t, i);
            if (id != getpid() && g_hash_table_contains(ids, GINT_TO_POINTER(parent)))
                has_grown |= g_hash_table_add(ids, GINT_TO_POINTER(id));
        }
    }
}

static int compare_ids(const void *first, const void *second)
{
    return GPOINTER_TO_INT(first) - GPOINTER_TO_INT(second);
}

double cpu_seconds_of(GHashTable *ids)
{
    /* Parents first, so that a child which ends meanwhile is not counted twice. */
    g_autoptr(GList) all = g_list_sort(g_hash_table_get_keys(ids), compare_ids);
    double sum = 0;
    for (const GList *each = all; each; each = each->next) {
        pid_t id = GPOINTER_TO_INT(each->data);
        sum += read_cpu_seconds(id, id != getpid());
    }
    return sum;
}

static bool hold_binary(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor >= 0)
        binary_search_offer(g_strdup_printf("/proc/self/fd/%d", descriptor));
    return descriptor >= 0;
}

void target_hold_binaries(const struct target *target)
{
    enum { MOST_LIBRARIES = 400 }; /* each takes a descriptor */
    struct task_id task = target_task(target);
    g_autofree char *maps = task_read_all(task, "maps");
    hold_binary(task_path(task, "exe").text);
    unsigned held = 0;
    struct map_line line;
    for (char *rest = maps; held < MOST_LIBRARIES && take_map_line(&rest, &line);) {
        if (*line.path != '/' || !g_str_equal(line.rights, "r-xp"))
            continue;
        /* Only root may open the first, which also leads to a deleted file. */
        g_autofree char *mapped = g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64,
                                                  task.thread, line.start, line.end);
        g_autofree char *named = g_strconcat(task_path(task, "root").text, line.path, NULL);
        held += hold_binary(mapped) || (!line.is_deleted && hold_binary(named));
    }
}
