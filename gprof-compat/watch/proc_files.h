/* What /proc tells of another thread. No read wakes it. */
#ifndef WATCH_PROC_FILES_H
#define WATCH_PROC_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct task_id {
    pid_t process, thread;
};

struct task_path {
    char text[80];
};

struct task_path task_path(struct task_id task, const char *name);

/* The start of a file, ended with a NUL. Returns its length, or -1 with errno set. */
ssize_t task_read(struct task_id task, const char *name, char *buffer, size_t size);

/* NULL if it cannot be read. The caller frees it. */
char *task_read_all(struct task_id task, const char *name);

/* All are of int, and the caller's to free. */
GArray *list_processes(void);
GArray *list_threads(pid_t process);
GArray *list_descriptors(struct task_id task);

/* A file that is read often. It stays open while there are descriptors to spare. */
struct task_file {
    struct task_id task;
    const char *name;
    int descriptor;
};

/* Raises this process's limit on descriptors. */
void task_files_prepare(void);
struct task_file task_file(struct task_id task, const char *name);
void task_file_close(struct task_file *file);

/* In nanoseconds. They are exact while the thread is blocked, and may lag otherwise. */
struct run_counters {
    int64_t ran, queued;
    int64_t turns; /* how often it got a core; always 0 if the kernel keeps no such figures */
};

/* From "schedstat". False if the thread has gone. */
bool read_run_counters(struct task_file *file, struct run_counters *counters);

enum { NO_SYSTEM_CALL = -1, SYSTEM_CALL_ARGUMENTS = 6 };

struct blocked_call {
    long number;
    uintptr_t arguments[SYSTEM_CALL_ARGUMENTS], sp, pc;
};

enum task_activity { TASK_RUNS, TASK_BLOCKED, TASK_GONE, TASK_REFUSED };

/* From "syscall". The call is filled in for TASK_BLOCKED. */
enum task_activity read_activity(struct task_file *file, struct blocked_call *call);

/* "stat" is much cheaper to read than "status". All zero if the thread has gone. */
struct task_stat {
    char state; /* the letter that ps shows */
    pid_t parent;
    unsigned flags;
    int64_t age; /* in nanoseconds; up to a clock tick too much */
};
struct task_stat read_task_stat(struct task_id task);
bool task_is_stopped(struct task_id task);

/* Of the children that it has waited for, and perhaps its own. 0 if it has gone. */
double read_cpu_seconds(pid_t process, bool with_own);

/* Both take the text of "status", or NULL. What follows a heading; empty if it is not there. */
const char *status_field(const char *status, const char *name);
/* The last ID on that line, which is the one in the innermost namespace. */
pid_t status_id(const char *status, const char *name, pid_t otherwise);

struct task_status {
    struct task_id id;
    struct task_id inner_id; /* as it sees itself, in its own namespace */
    pid_t parent;
};

/* False if there is no such thread. */
bool read_task_status(pid_t thread, struct task_status *status);

/* As the runtime labels a process. The caller frees it. NULL if there is none. */
char *read_command_line(struct task_id task);

#endif
