/* A stretch of time that processes record apart from their own profiles, and the boxes of shared
 * memory through which they follow it and hand in their parts. */
#ifndef WINDOW_WINDOW_H
#define WINDOW_WINDOW_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "../../lib/write/window_layout.h"
#include "support/arrays.h"

/* In microseconds, as are all times here. A duration of 0 has no limit. */
struct window_plan {
    gint64 delay, duration;
    bool watches_waits;
};

struct box {
    struct window_box *shared;
    size_t size;
    ino_t pid_namespace; /* in which the invited process has its ID */
};

struct window {
    struct window_plan plan;
    uint64_t identity;
    enum window_phase phase;
    gint64 opened, closed; /* by g_get_monotonic_time */
    gint64 opened_by_calendar;
    bool has_lease, knows_cpu_time;
    double first_cpu_seconds, cpu_seconds; /* the second is the gain on the first */
    GMutex lock; /* over the list, against the thread that renews the lease */
    GPtrArray *boxes;
    struct watcher *watcher; /* NULL unless waits are watched */
};

/* With a lease, processes end the window by themselves soon after this one has died or stopped. */
struct window *window_new(struct window_plan plan, bool has_lease);

/* Makes an empty file into a box, and closes the descriptor. NULL, with errno set, on failure. */
struct box *window_add_box(struct window *window, int descriptor, ino_t pid_namespace);

void window_open(struct window *window);
/* Where opening has taken a while: the duration counts from now. */
void window_restart_clock(struct window *window);
/* If the plan says so: from now until the window closes. The root is as for watcher_start. */
void window_watch_waits(struct window *window, pid_t root);
/* What its processes have used so far, by the kernel. Only while the window is open. */
void window_note_cpu_time(struct window *window, double seconds);
bool window_has_lasted(const struct window *window);
void window_close(struct window *window);

/* How long to sleep before looking again: at most `usual`, and no further than the planned end. */
struct timespec window_pause(const struct window *window, gint64 usual);

/* A letter, as it was when it was read. */
struct answer {
    const struct box *box;
    pid_t process; /* as it knows itself */
    enum letter_state state;
    uint64_t extent;
};

/* The struct answer of each letter in all boxes. The caller frees the array. */
GArray *window_answers(const struct window *window);

#define ANSWERS_EACH(each, answers) FOR_EACH_IN(const struct answer, each, answers)

/* Says nothing for a count of 0. */
void warn_of_processes(unsigned count, pid_t example, const char *trouble);

/* Of each part that is missing or short. */
void window_warn_of_missing(const struct window *window);

/* Both are about the parts that have been handed in. The second copies them to scratch files, and
 * gives the paths. */
unsigned window_count_parts(const struct window *window);
GPtrArray *window_collect(const struct window *window);

#endif
