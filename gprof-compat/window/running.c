#include "window/running.h"

#include <pwd.h>
#include <signal.h>
#include <unistd.h>

#include "commands/preload.h"
#include "support/messages.h"
#include "window/family.h"
#include "window/knock.h"

enum { LOOK_INTERVAL = 2000, LEAST_SEARCH_INTERVAL = 100000, SEARCH_SHARE = 20 };

static bool has_recordable_descendant(pid_t head)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_hash_table_add(ids, GINT_TO_POINTER(head));
    add_descendants(ids);
    g_autoptr(GList) all = g_hash_table_get_keys(ids);
    for (const GList *id = all; id; id = id->next) {
        struct target target;
        int signal = 0;
        if (target_read(GPOINTER_TO_INT(id->data), &target) &&
            target_reach(&target, &signal) == TAKES_KNOCKS)
            return true;
    }
    return false;
}

static void refuse_closed(const struct target *target)
{
    const struct passwd *owner = getpwuid(target->user);
    g_autofree char *name = owner ? g_strdup(owner->pw_name) : g_strdup_printf("%u", target->user);
    if (target->user != geteuid())
        fatal("process %d belongs to user %s; only that user or root may record it", target->id,
              name);
    fatal("process %d is closed to its own user, as after a change of user or with capabilities; "
          "only root may record it",
          target->id);
}

struct target require_recordable(pid_t id)
{
    struct target target;
    int signal = 0;
    if (!target_read(id, &target))
        fatal("there is no running process %d", id);
    enum reach reach = target_reach(&target, &signal);
    if (reach == IS_CLOSED_TO_US)
        refuse_closed(&target);
    if (reach == TAKES_KNOCKS || has_recordable_descendant(target.id))
        return target;
    if (reach == HAS_DEAF_RUNTIME)
        fatal("process %d " DEAF_RUNTIME_CAUSES
              "; restart it without that, or under 'gmon2 record'",
              target.id);
    fatal("process %d has no libgmon2 runtime; link it with -lgmon2, run it under "
          "'gmon2 record', or start it with LD_PRELOAD=%s GMON2_START=standby",
          target.id, find_runtime());
}

static sigset_t block_requests_to_end(void)
{
    static const int REQUESTS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t requests;
    sigemptyset(&requests);
    for (size_t i = 0; i < G_N_ELEMENTS(REQUESTS); i++) {
        struct sigaction action;
        sigaction(REQUESTS[i], NULL, &action);
        if (REQUESTS[i] != SIGHUP || action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&requests, REQUESTS[i]);
    }
    pthread_sigmask(SIG_BLOCK, &requests, NULL);
    return requests;
}

/* Returns false if the user has asked for an end. */
static bool pause_for(const struct window *window, gint64 time, const sigset_t *requests)
{
    struct timespec pause = window_pause(window, time);
    return sigtimedwait(requests, NULL, &pause) < 0;
}

/* Until nothing more is awaited, or for `most`. */
static bool knock_until_answered(struct window *window, struct family *family, gint64 most,
                                 const sigset_t *requests)
{
    for (gint64 began = g_get_monotonic_time();
         family_knock(family) && g_get_monotonic_time() - began < most;) {
        if (!pause_for(window, LOOK_INTERVAL, requests))
            return false;
    }
    return true;
}

/* The duration counts from then. Returns false if no process records. */
static bool await_first_answer(struct window *window, struct family *family,
                               const sigset_t *requests)
{
    while (family_knock(family) && !family_count_recording(family)) {
        window_restart_clock(window);
        if (!pause_for(window, LOOK_INTERVAL, requests))
            return false;
    }
    return family_count_recording(family) > 0;
}

static void tell_start(const struct window *window, const struct target *head, unsigned count)
{
    g_autofree char *span =
        window->plan.duration
            ? g_strdup_printf("for %g s", (double)window->plan.duration / G_USEC_PER_SEC)
            : g_strdup("until Ctrl-C");
    if (count == 1)
        note("recording 1 process from %d, %s", head->id, span);
    else
        note("recording %u processes from %d, %s", count, head->id, span);
}

static void keep_open(struct window *window, struct family *family, const sigset_t *requests)
{
    for (gint64 next_search = 0; !window_has_lasted(window);) {
        gint64 now = g_get_monotonic_time();
        if (now >= next_search) {
            family_search(family);
            gint64 search_time = g_get_monotonic_time() - now;
            next_search = now + MAX(LEAST_SEARCH_INTERVAL, SEARCH_SHARE * search_time);
        }
        if (!family_count_alive(family))
            return;
        gint64 pause = family_knock(family) ? LOOK_INTERVAL : next_search - g_get_monotonic_time();
        if (!pause_for(window, pause, requests))
            return;
    }
}

struct window *window_of_running(const struct target *head, struct window_plan plan, bool is_quiet)
{
    g_usleep((gulong)plan.delay);
    target_hold_binaries(head);
    sigset_t requests = block_requests_to_end();
    struct window *window = window_new(plan, true);
    struct family *family = family_new(window, head->id);
    family_search(family);
    window_open(window);
    if (await_first_answer(window, family, &requests)) {
        window_watch_waits(window, head->id);
        /* One that is slow must not make the window longer for the others. */
        if (knock_until_answered(window, family, LEAST_SEARCH_INTERVAL, &requests)) {
            if (!is_quiet)
                tell_start(window, head, family_count_recording(family));
            keep_open(window, family, &requests);
        }
    }
    window_close(window);
    family_search(family);
    knock_until_answered(window, family, G_MAXINT64, &requests);
    family_leave(family);
    pthread_sigmask(SIG_UNBLOCK, &requests, NULL);
    return window;
}
