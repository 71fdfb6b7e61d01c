/* A process and a thread that are being watched, and one look at a thread. */
#ifndef WATCH_WATCHED_H
#define WATCH_WATCHED_H

#include "watch/reasons.h"
#include "watch/timeline.h"
#include "watch/wait_log.h"

struct watched_process {
    pid_t id, inner_id;
    unsigned threads;
    struct wait_log *log;
    struct logged_process *logged;
    char *program;
    int64_t named_at;
    struct address_space space;
    struct remote_runtime runtime;
};

struct watched_thread {
    struct watched_process *process;
    struct task_id id;
    pid_t inner_id;
    struct task_file counters_file, activity_file;
    struct logged_thread *logged;
    int64_t found_at, changed_at, next_naming;
    int64_t unseen_since; /* the watch's start, for an older thread in its first wait; else 0 */

    bool is_timed; /* the timeline has begun */
    struct timeline timeline;
    struct logged_wait *last_wait;       /* may be NULL */
    const struct logged_wait *last_seen; /* that, or a later CPU sample */
    struct remote_thread in_runtime;     /* as last read */
    uint64_t sample_stamp;               /* as of last_seen */
    bool needs_second_look, was_cut_off;
    unsigned unread_looks;
    int64_t unplaced; /* time without a core, until there is a stack for it */
    int64_t refused;  /* time for which the kernel has refused to show it */
    bool is_refused;
    struct polled_set last_polled;
};

int64_t watch_clock(void);

struct watched_process *watched_process_new(struct wait_log *log, const struct task_status *status,
                                            const struct watched_process *parent);
void watched_process_free(struct watched_process *process);

/* `born_after` is 0 if it is not known. */
struct watched_thread *watched_thread_new(struct watched_process *process,
                                          const struct task_status *status, int64_t born_after,
                                          int64_t watch_began);

/* False if it has gone. */
bool watched_thread_look(struct watched_thread *thread);

/* Whether it has of late begun, or entered or left a wait. */
bool watched_thread_is_lively(const struct watched_thread *thread);

/* Whether it has not run for a while. */
bool watched_thread_is_idle(const struct watched_thread *thread);

/* Logs the time that it still holds. */
void watched_thread_free(struct watched_thread *thread);

#endif
