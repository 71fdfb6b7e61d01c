#include "watch/proc_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { RESERVED_DESCRIPTORS = 256, LONGEST_COMMAND = 512 };

static long spare_descriptors;

struct task_path task_path(struct task_id task, const char *name)
{
    struct task_path path;
    snprintf(path.text, sizeof path.text, "/proc/%d/task/%d/%s", task.process, task.thread, name);
    return path;
}

static ssize_t read_start(int descriptor, char *buffer, size_t size)
{
    ssize_t length = pread(descriptor, buffer, size - 1, 0);
    buffer[MAX(length, 0)] = '\0';
    return length;
}

ssize_t task_read(struct task_id task, const char *name, char *buffer, size_t size)
{
    *buffer = '\0';
    int descriptor = open(task_path(task, name).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    ssize_t length = read_start(descriptor, buffer, size);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return length;
}

void task_files_prepare(void)
{
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    /* The other half is for binaries, and for the rest of the command. */
    spare_descriptors = sysconf(_SC_OPEN_MAX) / 2 - RESERVED_DESCRIPTORS;
}

struct task_file task_file(struct task_id task, const char *name)
{
    return (struct task_file){task, name, -1};
}

void task_file_close(struct task_file *file)
{
    if (file->descriptor < 0)
        return;
    close(file->descriptor);
    file->descriptor = -1;
    spare_descriptors++;
}

static ssize_t task_file_read(struct task_file *file, char *buffer, size_t size)
{
    if (file->descriptor < 0 && spare_descriptors > 0) {
        file->descriptor = open(task_path(file->task, file->name).text, O_RDONLY | O_CLOEXEC);
        spare_descriptors -= file->descriptor >= 0;
    }
    return file->descriptor < 0 ? task_read(file->task, file->name, buffer, size)
                                : read_start(file->descriptor, buffer, size);
}

bool read_run_counters(struct task_file *file, struct run_counters *counters)
{
    char text[80], *next = text;
    *counters = (struct run_counters){0};
    if (task_file_read(file, text, sizeof text) < 0)
        return errno == ENOENT && access(task_path(file->task, "").text, F_OK) == 0;
    counters->ran = strtoll(next, &next, 10);
    counters->queued = strtoll(next, &next, 10);
    counters->turns = strtoll(next, &next, 10);
    return true;
}

/* The letter that ps shows, or NUL. */
static char state_of(struct task_id task)
{
    char text[128];
    task_read(task, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    if (!name_end || !name_end[1])
        return '\0';
    return name_end[2];
}

bool task_is_stopped(struct task_id task)
{
    return g_ascii_toupper(state_of(task)) == 'T';
}

int64_t task_age(struct task_id task)
{
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    const int64_t second = 1000000000;
    char text[512];
    task_read(task, "stat", text, sizeof text);
    const char *field = strrchr(text, ')');
    for (int i = 0; field && i < FIELDS_FROM_NAME_TO_START; i++)
        field = strchr(field + 1, ' ');
    struct timespec now;
    if (!field || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return 0;
    int64_t start = strtoll(field, NULL, 10) * (second / sysconf(_SC_CLK_TCK));
    return MAX(now.tv_sec * second + now.tv_nsec - start, 0);
}

enum task_activity read_activity(struct task_file *file, struct blocked_call *call)
{
    char text[256], *next = text;
    /* The files of a thread that has ended belong to root. */
    if (task_file_read(file, text, sizeof text) < 0)
        return errno == ESRCH || strchr("ZX", state_of(file->task)) ? TASK_GONE : TASK_REFUSED;
    if (g_str_has_prefix(text, "running"))
        return TASK_RUNS;
    *call = (struct blocked_call){.number = strtol(next, &next, 10)};
    if (call->number < 0)
        call->number = NO_SYSTEM_CALL;
    for (size_t i = 0; i < SYSTEM_CALL_ARGUMENTS && call->number != NO_SYSTEM_CALL; i++)
        call->arguments[i] = strtoull(next, &next, 16);
    call->sp = strtoull(next, &next, 16);
    call->pc = strtoull(next, &next, 16);
    /* Neither has a thread that the kernel runs for the process, as for io_uring. */
    return call->sp && call->pc ? TASK_BLOCKED : TASK_GONE;
}

/* The last number on the line with this heading. */
static pid_t status_field(const char *text, const char *heading, pid_t otherwise)
{
    const char *line = strstr(text, heading);
    if (!line)
        return otherwise;
    const char *number = strchrnul(line + 1, '\n');
    while (g_ascii_isdigit(number[-1]))
        number--;
    return (pid_t)strtol(number, NULL, 10);
}

bool read_task_status(pid_t thread, struct task_status *status)
{
    char text[4096];
    if (task_read((struct task_id){thread, thread}, "status", text, sizeof text) <= 0)
        return false;
    status->id = (struct task_id){status_field(text, "\nTgid:", 0), thread};
    status->inner_id = (struct task_id){status_field(text, "\nNStgid:", status->id.process),
                                        status_field(text, "\nNSpid:", thread)};
    status->parent = status_field(text, "\nPPid:", 0);
    return status->id.process > 0;
}

char *read_command_line(struct task_id task)
{
    char bytes[LONGEST_COMMAND + 2];
    ssize_t size = task_read(task, "cmdline", bytes, sizeof bytes);
    GString *command = g_string_new(NULL);
    for (ssize_t i = 0; i < MIN(size, LONGEST_COMMAND); i++) {
        if (!bytes[i] || bytes[i] == ' ')
            continue;
        if (command->len && (!bytes[i - 1] || bytes[i - 1] == ' '))
            g_string_append_c(command, ' ');
        g_string_append_c(command, bytes[i]);
    }
    if (size > LONGEST_COMMAND && command->len > LONGEST_COMMAND / 2)
        g_string_append(command, "...");
    return g_string_free(command, command->len == 0);
}
