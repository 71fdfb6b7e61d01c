/* The waits that have been seen, in bounded memory. It outlives the processes. */
#ifndef WATCH_WAIT_LOG_H
#define WATCH_WAIT_LOG_H

#include "model/waits.h"
#include "watch/remote_runtime.h"

/* After an exec, it is another one. */
struct logged_process {
    pid_t id;
    char *command;
    const struct logged_process *parent, *before_exec;
    bool did_exec;
};

enum { THREAD_NAME_SIZE = 16 };

struct logged_thread {
    const struct logged_process *process;
    char name[THREAD_NAME_SIZE];
    pid_t id; /* 0 if it stands for many */
};

/* A frame with no file and one of these addresses stands for no code, like STACK_TRUNCATED. */
enum { FRAME_PAST_LIMIT = STACK_GUESSED + 1, FRAME_NOT_SEEN };

struct logged_stack {
    size_t depth;
    const struct code_place *frames[]; /* innermost first */
};

struct logged_wait {
    struct wait_key {
        const struct logged_thread *thread; /* NULL for time that is not to be recorded */
        const struct logged_stack *stack;
        const struct remote_region *region;
        size_t reason; /* an enum wait_reason, with no padding */
    } key;
    int64_t time;
};

struct wait_log {
    struct catalog threads, places, stacks, waits;
    size_t processes, stack_bytes;
    struct logged_process other_processes;
    bool reached_limit;
};

void wait_log_init(struct wait_log *log);

/* Past their limits, both give one that is shared, has ID 0 and must not be renamed. */
struct logged_process *log_process(struct wait_log *log, struct logged_process process);
struct logged_thread *log_thread(struct wait_log *log, struct logged_thread thread);

/* Takes run-time addresses. */
const struct logged_stack *log_stack(struct wait_log *log, struct address_space *space,
                                     const struct short_stack *stack);
const struct logged_stack *log_marker(struct wait_log *log, uintptr_t marker);

struct logged_wait *log_wait(struct wait_log *log, struct wait_key key);

/* NULL if it is new. */
struct logged_wait *log_find_wait(const struct wait_log *log, struct wait_key key);

/* log_to_profile.c: gives the waits the mappings and labels that the CPU samples have. */
void wait_log_add_to(const struct wait_log *log, struct profile *profile);

#endif
