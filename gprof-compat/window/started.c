#include "window/started.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/messages.h"
#include "window/target.h"

/* A busy process notices the end within a tick. */
enum { LOOK_INTERVAL = 50000, PATIENCE = G_USEC_PER_SEC };

struct window *window_in_drop_box(struct window_plan plan, const char *drop_box)
{
    struct window *window = window_new(plan, false);
    g_autofree char *path = g_build_filename(drop_box, WINDOW_FILE_IN_DROP_BOX, NULL);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    /* Like the drop box, it is open to whoever knows the way. */
    if (descriptor < 0 || fchmod(descriptor, 0666) != 0 || !window_add_box(window, descriptor, 0))
        fatal("cannot make %s: %s", path, g_strerror(errno));
    if (!plan.delay)
        window_open(window);
    return window;
}

static bool all_parts_are_in(const struct window *window)
{
    g_autoptr(GArray) answers = window_answers(window);
    ANSWERS_EACH(answer, answers) {
        if (answer->state == LETTER_RECORDS)
            return false;
    }
    return answers->len > 0;
}

static void note_cpu_time(struct window *window)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_hash_table_add(ids, GINT_TO_POINTER(getpid()));
    add_descendants(ids);
    window_note_cpu_time(window, cpu_seconds_of(ids));
}

static void begin_measuring(struct window *window)
{
    window_watch_waits(window, getpid());
    note_cpu_time(window);
}

void window_follow_child(struct window *window, struct child *child)
{
    gint64 opening = g_get_monotonic_time() + window->plan.delay;
    enum child_event event = CHILD_RUNS_ON;
    if (window->phase == WINDOW_IS_OPEN)
        begin_measuring(window);
    while (event == CHILD_RUNS_ON && !window_has_lasted(window)) {
        gint64 wait =
            window->phase == WINDOW_IS_AHEAD ? opening - g_get_monotonic_time() : PATIENCE;
        if (wait <= 0) {
            window_open(window);
            begin_measuring(window);
            continue;
        }
        struct timespec pause = window_pause(window, wait);
        event = child_await(child, &pause);
    }
    if (window->phase == WINDOW_IS_OPEN) {
        note_cpu_time(window);
        window_close(window);
    }
}

bool window_await_parts(const struct window *window, struct child *child)
{
    struct timespec pause = window_pause(window, LOOK_INTERVAL);
    for (gint64 began = g_get_monotonic_time(); g_get_monotonic_time() - began < PATIENCE;) {
        if (child_await(child, &pause) == CHILD_HAS_ENDED ||
            (g_get_monotonic_time() - window->closed >= LOOK_INTERVAL && all_parts_are_in(window)))
            return true;
    }
    return false;
}
