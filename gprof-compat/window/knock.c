#include "window/knock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../../lib/os/beacon_layout.h"
#include "../../lib/write/window_layout.h"
#include "watch/memory_map.h"

static bool status_has_signal(const char *status, const char *name, int signal)
{
    return g_ascii_strtoull(status_field(status, name), NULL, 16) >> (signal - 1) & 1;
}

/* The signal, if this could be the beacon; else 0. */
static int beacon_signal(const struct map_line *line)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE), pages = line->file_offset / page;
    if (line->end - line->start != page || !g_str_equal(line->rights, "---s"))
        return 0;
    return pages > BEACON_BASE_PAGES && pages - BEACON_BASE_PAGES <= (uint64_t)SIGRTMAX
               ? (int)(pages - BEACON_BASE_PAGES)
               : 0;
}

/* A guard page in the program's own shared memory has neighbours with the same inode. */
static int find_beacon(char *maps)
{
    g_autoptr(GHashTable) signals =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (struct map_line line; take_map_line(&maps, &line);) {
        if (!line.is_deleted || !g_str_equal(line.path, "/dev/zero"))
            continue;
        int signal = g_hash_table_contains(signals, &line.inode) ? 0 : beacon_signal(&line);
        g_hash_table_insert(signals, g_memdup2(&line.inode, sizeof line.inode),
                            GINT_TO_POINTER(signal));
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
    g_autofree char *maps = task_read_all(target_task(target), "maps");
    if (!maps || (kill(target->id, 0) != 0 && errno == EPERM))
        return IS_CLOSED_TO_US;
    bool has_library = strstr(maps, "/libgmon2.so");
    *signal = find_beacon(maps);
    g_autofree char *status = task_read_all(target_task(target), "status");
    if (*signal && status_has_signal(status, "SigCgt", *signal))
        return TAKES_KNOCKS;
    return has_library ? HAS_DEAF_RUNTIME : HAS_NO_RUNTIME;
}

/* Whether a thread in sigwait or its kin surely waits for other signals alone. */
static bool awaits_other_signals(struct task_id task, int signal)
{
    g_autofree char *call = task_read_all(task, "syscall");
    const char *first_argument = call ? strchr(call, ' ') : NULL;
    int memory = first_argument ? open(task_path(task, "mem").text, O_RDONLY | O_CLOEXEC) : -1;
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

static enum effect effect_on(struct task_id task, int signal)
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
    g_autofree char *status = task_read_all(task, "status");
    char state = *status_field(status, "State");
    if (!state || !strchr("RSD", state) || status_has_signal(status, "SigBlk", signal))
        return IS_UNSAFE;
    if (state == 'R')
        return ONLY_DELAYS;
    g_autofree char *place = task_read_all(task, "wchan");
    /* The program itself would get the knock, and might take it as a request to end. */
    if (place && strstr(place, "sigtimedwait") && !awaits_other_signals(task, signal))
        return IS_UNSAFE;
    for (size_t i = 0; place && i < G_N_ELEMENTS(WAITS); i++) {
        if (strstr(place, WAITS[i].place))
            return WAITS[i].effect;
    }
    return MAY_GIVE_EINTR;
}

/* A knock would make it ready for poll, and be gone by the read, which would then block. */
static bool has_blocking_signalfd(struct task_id task, int signal)
{
    g_autoptr(GArray) descriptors = list_descriptors(task);
    for (guint i = 0; i < descriptors->len; i++) {
        int descriptor = g_array_index(descriptors, int, i);
        g_autofree char *link = g_strdup_printf("fd/%d", descriptor);
        g_autofree char *kind = g_file_read_link(task_path(task, link).text, NULL);
        if (g_strcmp0(kind, "anon_inode:[signalfd]") != 0)
            continue;
        g_autofree char *name = g_strdup_printf("fdinfo/%d", descriptor);
        g_autofree char *details = task_read_all(task, name);
        if (status_has_signal(details, "sigmask", signal) &&
            !(g_ascii_strtoull(status_field(details, "flags"), NULL, 8) & O_NONBLOCK))
            return true;
    }
    return false;
}

/* 0 if there is none. */
static pid_t least_disturbed_thread(const struct target *target, int signal)
{
    pid_t process = target->id;
    bool must_not_poll = has_blocking_signalfd(target_task(target), signal);
    g_autoptr(GArray) threads = list_threads(process);
    enum effect best = IS_UNSAFE;
    pid_t chosen = 0;
    for (guint i = 0; i < threads->len && best != ONLY_DELAYS; i++) {
        pid_t thread = g_array_index(threads, pid_t, i);
        enum effect effect = effect_on((struct task_id){process, thread}, signal);
        bool may_poll = effect == MAY_GIVE_EINTR || effect == ONLY_DELAYS;
        if (effect > best && !(may_poll && must_not_poll)) {
            best = effect;
            chosen = thread;
        }
    }
    return chosen;
}

/* A child of vfork or posix_spawn shows its parent's beacon, and is about to lose the handler. */
static bool has_execed_or_settled(const struct target *target)
{
    enum { FORKED_WITHOUT_EXEC = 0x40, SETTLING_NS = 200000000 };
    struct task_stat stat = read_task_stat((struct task_id){target->id, target->id});
    return stat.state && (!(stat.flags & FORKED_WITHOUT_EXEC) || stat.age >= SETTLING_NS);
}

bool target_knock(const struct target *target, uint32_t token)
{
    int signal = 0, signal_now = 0;
    if (target_reach(target, &signal) != TAKES_KNOCKS)
        return false;
    pid_t thread = least_disturbed_thread(target, signal);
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
