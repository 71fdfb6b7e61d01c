#include "watch/watcher.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "model/summary.h"
#include "support/messages.h"
#include "support/thread.h"
#include "watch/family.h"
#include "watch/refusal.h"

enum {
    MS = 1000000,
    MEAN_PAUSE_NS = MS,
    IDLE_LOOKS_PER_ROUND = 16,
    /* While every thread only computes or only waits, one round stands for this many. */
    CALM_STRIDE = 3,
    /* Rounds come less often where they would take more of a core than this. */
    MAX_PERCENT_OF_A_CORE = 8,
    /* That much may be spent at once, as on a program's start. */
    MAX_CREDIT_NS = 100 * MS,
    LONGEST_PAUSE_NS = 100 * MS,
    /* A process is closed to others for a moment in an exec, or as it changes its user. */
    NOTABLE_REFUSAL_NS = 20 * MS,
};

struct watcher {
    GThread *thread;
    atomic_bool must_stop;
    struct wait_log log;
    struct family family;
    GPtrArray *active;
    GQueue idle;
    bool is_lively; /* some thread was, in the last round */
    int64_t credit, credited_at, cpu_used;
    uint64_t rounds, refused_threads;
};

static void look_at(struct watcher *watcher, struct watched_thread *thread)
{
    bool was_refused = thread->refused >= NOTABLE_REFUSAL_NS;
    if (!watched_thread_look(thread)) {
        family_remove(&watcher->family, thread);
        return;
    }
    if (!was_refused && thread->refused >= NOTABLE_REFUSAL_NS && !watcher->refused_threads++)
        explain_refusal(thread->id);
    watcher->is_lively |= watched_thread_is_lively(thread);
    if (watched_thread_is_idle(thread))
        g_queue_push_tail(&watcher->idle, thread);
    else
        g_ptr_array_add(watcher->active, thread);
}

/* Every thread that has run of late, and the idle ones in turn. */
static void make_round(struct watcher *watcher, guint idle_looks)
{
    watcher->is_lively = false;
    family_update(&watcher->family);
    GPtrArray *due = watcher->family.newcomers;
    g_ptr_array_extend(due, watcher->active, NULL, NULL);
    g_ptr_array_set_size(watcher->active, 0);
    for (guint left = MIN(idle_looks, watcher->idle.length); left; left--)
        g_ptr_array_add(due, g_queue_pop_head(&watcher->idle));
    ARRAY_EACH(struct watched_thread, thread, due) {
        look_at(watcher, thread);
    }
    g_ptr_array_set_size(due, 0);
    watcher->rounds++;
}

static int64_t own_cpu_time(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return nanoseconds_of(used);
}

/* Of random length, so that the looks keep step with no loop. */
static int64_t next_pause(struct watcher *watcher, int64_t usual)
{
    int64_t now = watch_clock(), used = own_cpu_time();
    watcher->credit += (now - watcher->credited_at) * MAX_PERCENT_OF_A_CORE / 100;
    watcher->credit = MIN(watcher->credit, MAX_CREDIT_NS) - (used - watcher->cpu_used);
    watcher->credit = MAX(watcher->credit, -MAX_CREDIT_NS);
    watcher->credited_at = now;
    watcher->cpu_used = used;
    int64_t owed = -watcher->credit * 100 / MAX_PERCENT_OF_A_CORE;
    return (int64_t)((double)MAX(owed, usual) * g_random_double_range(0.5, 1.5));
}

static void pause_for(const struct watcher *watcher, int64_t time)
{
    for (; time > 0 && !watcher->must_stop; time -= LONGEST_PAUSE_NS)
        nanosleep(&(struct timespec){.tv_nsec = MIN(time, LONGEST_PAUSE_NS)}, NULL);
}

/* From Linux 6.12, a thread that asks for short turns gets a busy core sooner. */
static void ask_for_punctuality(void)
{
    enum { SHORTEST_TURN_NS = 100000 };
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    prctl(PR_SET_TIMERSLACK, 1);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime = SHORTEST_TURN_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void *watch(void *argument)
{
    struct watcher *watcher = argument;
    ask_for_punctuality();
    watcher->credit = MAX_CREDIT_NS;
    watcher->credited_at = watch_clock();
    for (guint stride = 1; !watcher->must_stop;) {
        make_round(watcher, stride * IDLE_LOOKS_PER_ROUND);
        stride = watcher->is_lively ? 1 : CALM_STRIDE;
        pause_for(watcher, next_pause(watcher, (int64_t)stride * MEAN_PAUSE_NS));
    }
    make_round(watcher, G_MAXUINT);
    g_autoptr(GList) threads = g_hash_table_get_values(watcher->family.threads);
    for (const GList *item = threads; item; item = item->next)
        family_remove(&watcher->family, item->data);
    watcher->cpu_used = own_cpu_time();
    return NULL;
}

/* In a new PID namespace, /proc may still be that of the old one. */
static bool has_own_proc(void)
{
    g_autofree char *own = g_file_read_link("/proc/self", NULL);
    return own && strtol(own, NULL, 10) == getpid();
}

struct watcher *watcher_start(pid_t root)
{
    struct watcher *watcher = g_new0(struct watcher, 1);
    wait_log_init(&watcher->log);
    if (!has_own_proc()) {
        note("warning: cannot see where threads wait: /proc is missing, or of another PID "
             "namespace; mount it. CPU time is still recorded");
        watcher->refused_threads = 1;
        return watcher;
    }
    task_files_prepare();
    family_init(&watcher->family, &watcher->log, root);
    watcher->active = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    watcher->thread = start_helper_thread("gmon2-watcher", watch, watcher, &error);
    if (error) {
        note("warning: cannot see where threads wait: %s; raise 'ulimit -u'. CPU time is still "
             "recorded",
             error->message);
        watcher->refused_threads = 1;
    }
    return watcher;
}

void watcher_stop(struct watcher *watcher)
{
    if (!watcher->thread)
        return;
    watcher->must_stop = true;
    g_thread_join(g_steal_pointer(&watcher->thread));
    g_ptr_array_unref(watcher->active);
    g_queue_clear(&watcher->idle);
    family_clear(&watcher->family);
}

void watcher_add_to(struct watcher *watcher, struct profile *profile)
{
    watcher_stop(watcher);
    wait_log_add_to(&watcher->log, profile);
    g_autofree char *rounds = g_strdup_printf("watcher rounds: %" PRIu64, watcher->rounds);
    g_autofree char *cost =
        g_strdup_printf("watcher cpu: %.3f s", (double)watcher->cpu_used / NS_PER_SECOND);
    g_autofree char *refused =
        g_strdup_printf(THREADS_NOT_WATCHED ": %" PRIu64, watcher->refused_threads);
    summary_add(profile->summary, rounds);
    summary_add(profile->summary, cost);
    summary_add(profile->summary, refused);
}
