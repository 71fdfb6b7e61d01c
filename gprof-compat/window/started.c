#include "window/started.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "support/messages.h"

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

static void await_parts(const struct window *window, struct child *child)
{
    struct timespec pause = window_pause(window, LOOK_INTERVAL);
    for (bool has_told = false; child_await(child, &pause) != CHILD_HAS_ENDED;) {
        gint64 waited = g_get_monotonic_time() - window->closed;
        if (waited >= LOOK_INTERVAL && all_parts_are_in(window))
            return;
        if (waited >= PATIENCE && !has_told)
            note("the window is over; an idle process hands in its part when it next runs, or when "
                 "Ctrl-C ends it");
        has_told = waited >= PATIENCE;
    }
}

void window_follow_child(struct window *window, struct child *child)
{
    gint64 opening = g_get_monotonic_time() + window->plan.delay;
    enum child_event event = CHILD_RUNS_ON;
    while (event == CHILD_RUNS_ON && !window_has_lasted(window)) {
        gint64 wait =
            window->phase == WINDOW_IS_AHEAD ? opening - g_get_monotonic_time() : PATIENCE;
        if (wait <= 0) {
            window_open(window);
            continue;
        }
        struct timespec pause = window_pause(window, wait);
        event = child_await(child, &pause);
    }
    if (window->phase == WINDOW_IS_AHEAD)
        return;
    window_close(window);
    await_parts(window, child);
}
