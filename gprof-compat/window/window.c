#include "window/window.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "support/catalog.h"
#include "support/messages.h"
#include "support/scratch.h"
#include "support/thread.h"
#include "watch/watcher.h"

enum { LEASE = 2 * G_USEC_PER_SEC, RENEWALS_PER_LEASE = 20, NS_PER_USEC = 1000 };

static uint64_t lease_end(const struct window *window)
{
    return window->has_lease ? (uint64_t)(g_get_real_time() + LEASE) * NS_PER_USEC : UINT64_MAX;
}

static void *renew_lease(void *closure)
{
    struct window *window = closure;
    for (;;) {
        g_usleep(LEASE / RENEWALS_PER_LEASE);
        g_mutex_lock(&window->lock);
        ARRAY_EACH(struct box, box, window->boxes) {
            box->shared->lease_end = lease_end(window);
        }
        g_mutex_unlock(&window->lock);
    }
    return NULL;
}

struct window *window_new(struct window_plan plan, bool has_lease)
{
    struct window *window = g_new0(struct window, 1);
    window->plan = plan;
    window->identity = (uint64_t)g_random_int() << 32 | g_random_int();
    window->has_lease = has_lease;
    window->boxes = g_ptr_array_new();
    GError *error = NULL;
    if (has_lease && !start_helper_thread("lease", renew_lease, window, &error))
        fatal("--pid needs a thread: %s; raise 'ulimit -u'", error->message);
    return window;
}

/* The file is sparse. Its first page is written, since a store to a full disk would be SIGBUS. */
static void *map_new_box(int descriptor, size_t size)
{
    const uint32_t mark = KNOCK_MARK;
    if (size <= sizeof(struct window_box)) {
        errno = EFBIG;
        return MAP_FAILED;
    }
    if (write(descriptor, &mark, sizeof mark) < 0 || ftruncate(descriptor, (off_t)size) != 0)
        return MAP_FAILED;
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
}

struct box *window_add_box(struct window *window, int descriptor, ino_t pid_namespace)
{
    enum { SIZE_WITH_32_BITS = 32 << 20 };
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    size_t most = sizeof(void *) > sizeof(uint32_t) ? MOST_WINDOW_BOX_SIZE : SIZE_WITH_32_BITS;
    struct box box = {.size = MIN(limit.rlim_cur, most), .pid_namespace = pid_namespace};
    box.shared = map_new_box(descriptor, box.size);
    int cause = errno;
    close(descriptor);
    errno = cause;
    if (box.shared == MAP_FAILED)
        return NULL;
    box.shared->window = window->identity;
    box.shared->lease_end = lease_end(window);
    box.shared->phase = window->phase;
    struct box *kept = g_memdup2(&box, sizeof box);
    g_mutex_lock(&window->lock);
    g_ptr_array_add(window->boxes, kept);
    g_mutex_unlock(&window->lock);
    return kept;
}

static void set_phase(struct window *window, enum window_phase phase)
{
    window->phase = phase;
    ARRAY_EACH(struct box, box, window->boxes) {
        box->shared->phase = phase;
    }
}

void window_restart_clock(struct window *window)
{
    window->opened = g_get_monotonic_time();
    window->opened_by_calendar = g_get_real_time();
}

void window_open(struct window *window)
{
    set_phase(window, WINDOW_IS_OPEN);
    window_restart_clock(window);
}

void window_watch_waits(struct window *window, pid_t root)
{
    if (window->plan.watches_waits)
        window->watcher = watcher_start(root);
}

void window_note_cpu_time(struct window *window, double seconds)
{
    if (window->phase != WINDOW_IS_OPEN)
        return;
    if (!window->knows_cpu_time)
        window->first_cpu_seconds = seconds;
    window->knows_cpu_time = true;
    window->cpu_seconds = seconds - window->first_cpu_seconds;
}

static gint64 time_left(const struct window *window)
{
    if (window->phase != WINDOW_IS_OPEN || !window->plan.duration)
        return G_MAXINT64;
    return MAX(window->opened + window->plan.duration - g_get_monotonic_time(), 0);
}

bool window_has_lasted(const struct window *window)
{
    return time_left(window) == 0;
}

void window_close(struct window *window)
{
    /* First, since its last look sees nothing of a process that has switched off again. */
    if (window->watcher)
        watcher_stop(window->watcher);
    set_phase(window, WINDOW_IS_OVER);
    window->closed = g_get_monotonic_time();
}

struct timespec window_pause(const struct window *window, gint64 usual)
{
    gint64 left = time_left(window), pause = CLAMP(usual, 0, left);
    return (struct timespec){pause / G_USEC_PER_SEC, pause % G_USEC_PER_SEC * NS_PER_USEC};
}

GArray *window_answers(const struct window *window)
{
    GArray *answers = g_array_new(FALSE, FALSE, sizeof(struct answer));
    ARRAY_EACH(const struct box, box, window->boxes) {
        uint32_t taken = box->shared->letters_taken;
        for (uint32_t i = 0; i < MIN(taken, WINDOW_LETTERS); i++) {
            const struct window_letter *letter = &box->shared->letters[i];
            /* The state first, since it is written last. */
            struct answer answer = {box, .state = letter->state};
            answer.process = (pid_t)letter->process;
            answer.extent = letter->extent;
            if (answer.state != LETTER_IS_BLANK)
                g_array_append_val(answers, answer);
        }
    }
    return answers;
}

void warn_of_processes(unsigned count, pid_t example, const char *trouble)
{
    if (count == 1)
        note("warning: process %d %s", example, trouble);
    else if (count)
        note("warning: each of %u processes, such as %d, %s", count, example, trouble);
}

static void warn_of(const GArray *answers, enum letter_state state, const char *trouble)
{
    unsigned count = 0;
    pid_t first = 0;
    ANSWERS_EACH(answer, answers) {
        if (answer->state == state && count++ == 0)
            first = answer->process;
    }
    warn_of_processes(count, first, trouble);
}

static bool has_profile(const struct answer *answer)
{
    size_t offset = answer->extent >> 32, size = (uint32_t)answer->extent;
    return (answer->state == LETTER_POSTED || answer->state == LETTER_POSTED_EARLY ||
            answer->state == LETTER_POSTED_AT_EXEC) &&
           size && offset <= answer->box->size && size <= answer->box->size - offset;
}

unsigned window_count_parts(const struct window *window)
{
    g_autoptr(GArray) answers = window_answers(window);
    unsigned count = 0;
    ANSWERS_EACH(answer, answers) {
        count += has_profile(answer);
    }
    return count;
}

GPtrArray *window_collect(const struct window *window)
{
    g_autoptr(GArray) answers = window_answers(window);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    ANSWERS_EACH(answer, answers) {
        if (!has_profile(answer))
            continue;
        g_autofree char *name = g_strdup_printf("window-%u-of-%d.pb", paths->len, answer->process);
        char *path = scratch_path(name);
        GError *error = NULL;
        if (!g_file_set_contents_full(
                path, (const char *)answer->box->shared + (answer->extent >> 32),
                (uint32_t)answer->extent, G_FILE_SET_CONTENTS_NONE, 0600, &error))
            fatal("%s; set TMPDIR to a directory with room", error->message);
        g_ptr_array_add(paths, path);
    }
    return paths;
}

void window_warn_of_missing(const struct window *window)
{
    g_autoptr(GArray) answers = window_answers(window);
    warn_of(answers, LETTER_RECORDS,
            "has not handed in its part, so that is missing; it was killed by SIGKILL, ended by a "
            "raw system call, or is stopped or stuck");
    warn_of(answers, LETTER_POSTED_EARLY,
            "ended its part early, as it set a seccomp filter or this command was stopped");
    warn_of(answers, LETTER_TOO_MANY_WINDOWS, "is left out, as it is in four windows already");
    warn_of(answers, LETTER_NO_MEMORY, "is left out for lack of memory, or of room in its /tmp");
    ARRAY_EACH(const struct box, box, window->boxes) {
        if (box->shared->letters_taken > WINDOW_LETTERS)
            note("warning: the processes after the first %d are left out", WINDOW_LETTERS);
    }
}
