#include "window/target.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../lib/os/beacon_layout.h"
#include "../../lib/write/window_layout.h"
#include "symbols/binary_search.h"

/* NULL if it cannot be read. */
static char *read_thread_file(pid_t process, pid_t thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/%s", process, thread, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

/* What follows the heading in a status file; empty if it is not there. */
static const char *status_field(const char *status, const char *name)
{
    g_autofree char *heading = g_strdup_printf("\n%s:\t", name);
    const char *line = status ? strstr(status, heading) : NULL;
    return line ? line + strlen(heading) : "";
}

static bool status_has_signal(const char *status, const char *name, int signal)
{
    return g_ascii_strtoull(status_field(status, name), NULL, 16) >> (signal - 1) & 1;
}

static pid_t id_in(const char *text)
{
    return (pid_t)strtol(text, NULL, 10);
}

/* The numbers among the names in a directory. */
static GArray *list_ids(const char *directory)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_ascii_isdigit(*name))
            g_array_append_vals(ids, &(pid_t){id_in(name)}, 1);
    }
    return ids;
}

static GArray *list_threads(pid_t process)
{
    g_autofree char *directory = g_strdup_printf("/proc/%d/task", process);
    return list_ids(directory);
}

char *target_path(const struct target *target, const char *name)
{
    return g_strdup_printf("/proc/%d/task/%d/%s", target->id, target->thread, name);
}

static bool read_through(pid_t id, pid_t thread, struct target *target)
{
    g_autofree char *status = read_thread_file(id, thread, "status");
    char state = *status_field(status, "State");
    if (!state || state == 'Z' || state == 'X')
        return false;
    *target = (struct target){.id = id_in(status_field(status, "Tgid")), .thread = thread};
    target->is_stopped = g_ascii_toupper(state) == 'T';
    target->inner_id = target->id;
    for (char *next = (char *)status_field(status, "NStgid"); *next && *next != '\n';)
        target->inner_id = (pid_t)strtol(next, &next, 10);
    const char *effective = strchr(status_field(status, "Uid"), '\t');
    target->user = effective ? (uid_t)strtoul(effective, NULL, 10) : 0;
    g_autofree char *path = target_path(target, "ns/pid");
    struct stat namespace;
    target->pid_namespace = stat(path, &namespace) == 0 ? namespace.st_ino : 0;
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

/* "stat" is much the cheapest file that tells. 0 if the process has gone. */
static pid_t parent_of(pid_t id)
{
    g_autofree char *stat = read_thread_file(id, id, "stat");
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    return name_end && strlen(name_end) > strlen(") S ") ? id_in(name_end + strlen(") S ")) : 0;
}

void add_descendants(GHashTable *ids)
{
    g_autoptr(GArray) all = list_ids("/proc");
    g_autoptr(GArray) parents = g_array_new(FALSE, FALSE, sizeof(pid_t));
    for (guint i = 0; i < all->len; i++)
        g_array_append_vals(parents, &(pid_t){parent_of(g_array_index(all, pid_t, i))}, 1);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (guint i = 0; i < all->len; i++) {
            pid_t id = g_array_index(all, pid_t, i), parent = g_array_index(parents, pid_t, i);
            if (id != getpid() && g_hash_table_contains(ids, GINT_TO_POINTER(parent)))
                has_grown |= g_hash_table_add(ids, GINT_TO_POINTER(id));
        }
    }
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
    g_autofree char *program = target_path(target, "exe"), *root = target_path(target, "root");
    g_autofree char *maps = read_thread_file(target->id, target->thread, "maps");
    hold_binary(program);
    unsigned held = 0;
    for (char *rest = maps, *line; held < MOST_LIBRARIES && (line = strsep(&rest, "\n"));) {
        const char *name = strchr(line, '/');
        if (!name || !strstr(line, " r-xp "))
            continue;
        /* Only root may open the first, which also leads to a deleted file. */
        g_autofree char *mapped = g_strdup_printf("/proc/%d/map_files/%.*s", target->thread,
                                                  (int)strcspn(line, " "), line);
        g_autofree char *named = g_strconcat(root, name, NULL);
        held += hold_binary(mapped) || hold_binary(named);
    }
}

/* The signal, if a line of "maps" could be the beacon; else 0. */
static int beacon_signal(const char *line)
{
    static const char ACCESS[] = " ---s ";
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    char *next = NULL;
    uint64_t start = g_ascii_strtoull(line, &next, 16);
    uint64_t end = *next ? g_ascii_strtoull(next + 1, &next, 16) : 0;
    if (end - start != page || !g_str_has_prefix(next, ACCESS))
        return 0;
    uint64_t pages = g_ascii_strtoull(next + strlen(ACCESS), NULL, 16) / page;
    return pages > BEACON_BASE_PAGES && pages - BEACON_BASE_PAGES <= (uint64_t)SIGRTMAX
               ? (int)(pages - BEACON_BASE_PAGES)
               : 0;
}

/* A guard page in the program's own shared memory has neighbours with the same inode. */
static int find_beacon(char *maps)
{
    enum { INODE_FIELD = 4 };
    g_autoptr(GHashTable) signals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char *line; (line = strsep(&maps, "\n"));) {
        if (!g_str_has_suffix(line, " /dev/zero (deleted)"))
            continue;
        g_auto(GStrv) fields = g_strsplit(line, " ", INODE_FIELD + 2);
        if (g_strv_length(fields) <= INODE_FIELD)
            continue;
        int signal = g_hash_table_contains(signals, fields[INODE_FIELD]) ? 0 : beacon_signal(line);
        g_hash_table_insert(signals, g_strdup(fields[INODE_FIELD]), GINT_TO_POINTER(signal));
    }
    g_autoptr(GList) found = g_hash_table_get_values(signals);
    for (const GList *each = found; each; each = each->next) {
        if (each->data)
            return GPOINTER_TO_INT(each->data);
    }
    return 0;
}

enum reach target_reach(const struct target *target, int *signal)
{
    g_autofree char *maps = read_thread_file(target->id, target->thread, "maps");
    if (!maps || (kill(target->id, 0) != 0 && errno == EPERM))
        return IS_CLOSED_TO_US;
    bool has_library = strstr(maps, "/libgmon2.so");
    *signal = find_beacon(maps);
    g_autofree char *status = read_thread_file(target->id, target->thread, "status");
    if (*signal && status_has_signal(status, "SigCgt", *signal))
        return TAKES_KNOCKS;
    return has_library ? HAS_DEAF_RUNTIME : HAS_NO_RUNTIME;
}

/* Whether a thread in sigwait or its kin surely waits for other signals alone. */
static bool awaits_other_signals(pid_t process, pid_t thread, int signal)
{
    g_autofree char *call = read_thread_file(process, thread, "syscall");
    const char *first_argument = call ? strchr(call, ' ') : NULL;
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/mem", process, thread);
    int memory = first_argument ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (memory < 0)
        return false;
    sigset_t awaited = {0};
    bool is_read = pread(memory, &awaited, sizeof(uint64_t),
                         (off_t)g_ascii_strtoull(first_argument, NULL, 16)) == sizeof(uint64_t);
    close(memory);
    return is_read && !sigismember(&awaited, signal);
}

/* What a signal does to a thread, from the worst to the best. */
enum effect { IS_UNSAFE, CUTS_SLEEP_SHORT, MAY_GIVE_EINTR, WAIT_RESUMES, ONLY_DELAYS };

static enum effect effect_on(pid_t process, pid_t thread, int signal)
{
    /* By part of the name of the kernel's function in which it waits. */
    static const struct {
        const char *place;
        enum effect effect;
    } WAITS[] = {
        {"signalfd", IS_UNSAFE},   {"nanosleep", CUTS_SLEEP_SHORT}, {"pause", CUTS_SLEEP_SHORT},
        {"futex", WAIT_RESUMES},   {"pipe_read", WAIT_RESUMES},     {"do_wait", WAIT_RESUMES},
        {"_accept", WAIT_RESUMES},
    };
    g_autofree char *status = read_thread_file(process, thread, "status");
    char state = *status_field(status, "State");
    if (!state || !strchr("RSD", state) || status_has_signal(status, "SigBlk", signal))
        return IS_UNSAFE;
    if (state == 'R')
        return ONLY_DELAYS;
    g_autofree char *place = read_thread_file(process, thread, "wchan");
    /* The program itself would get the knock, and might take it as a request to end. */
    if (place && strstr(place, "sigtimedwait") && !awaits_other_signals(process, thread, signal))
        return IS_UNSAFE;
    for (size_t i = 0; place && i < G_N_ELEMENTS(WAITS); i++) {
        if (strstr(place, WAITS[i].place))
            return WAITS[i].effect;
    }
    return MAY_GIVE_EINTR;
}

/* 0 if there is none. */
static pid_t least_disturbed_thread(pid_t process, int signal)
{
    g_autoptr(GArray) threads = list_threads(process);
    enum effect best = IS_UNSAFE;
    pid_t chosen = 0;
    for (guint i = 0; i < threads->len && best != ONLY_DELAYS; i++) {
        enum effect effect = effect_on(process, g_array_index(threads, pid_t, i), signal);
        if (effect > best) {
            best = effect;
            chosen = g_array_index(threads, pid_t, i);
        }
    }
    return chosen;
}

/* A child of vfork or posix_spawn shows its parent's beacon, and is about to lose the handler. */
static bool has_execed_or_settled(const struct target *target)
{
    enum { FLAGS_FIELD = 7, START_FIELD = 20, FORKED_WITHOUT_EXEC = 0x40, SETTLING_MS = 200 };
    g_autofree char *stat = read_thread_file(target->id, target->id, "stat");
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", 0);
    struct timespec now;
    if (g_strv_length(fields) <= START_FIELD || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return false;
    gint64 began_ms = g_ascii_strtoll(fields[START_FIELD], NULL, 10) * 1000 / sysconf(_SC_CLK_TCK);
    return !(g_ascii_strtoull(fields[FLAGS_FIELD], NULL, 10) & FORKED_WITHOUT_EXEC) ||
           (gint64)now.tv_sec * 1000 + now.tv_nsec / 1000000 - began_ms >= SETTLING_MS;
}

bool target_knock(const struct target *target, uint32_t token)
{
    int signal = 0, signal_now = 0;
    if (target_reach(target, &signal) != TAKES_KNOCKS)
        return false;
    pid_t thread = least_disturbed_thread(target->id, signal);
    if (!thread)
        return false;
    /* Any other would kill a program that an exec has put in this one's place. */
    if (signal != SIGURG && signal != SIGWINCH &&
        (!has_execed_or_settled(target) || target_reach(target, &signal_now) != TAKES_KNOCKS ||
         signal_now != signal))
        return false;
    siginfo_t knock = {.si_signo = signal, .si_errno = KNOCK_MARK, .si_code = SI_QUEUE};
    knock.si_pid = getpid();
    knock.si_uid = getuid();
    knock.si_value.sival_int = (int)token;
    return syscall(SYS_rt_tgsigqueueinfo, target->id, thread, signal, &knock) == 0;
}
