#include "watch/proc_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "support/times.h"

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

char *task_read_all(struct task_id task, const char *name)
{
    char *text = NULL;
    return g_file_get_contents(task_path(task, name).text, &text, NULL, NULL) ? text : NULL;
}

/* The numbers among the names in a directory. */
static GArray *list_ids(const char *directory)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(pid_t));
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        if (g_ascii_isdigit(*name))
            g_array_append_vals(ids, &(pid_t){(pid_t)strtol(name, NULL, 10)}, 1);
    }
    return ids;
}

GArray *list_processes(void)
{
    return list_ids("/proc");
}

GArray *list_threads(pid_t process)
{
    g_autofree char *directory = g_strdup_printf("/proc/%d/task", process);
    return list_ids(directory);
}

GArray *list_descriptors(struct task_id task)
{
    return list_ids(task_path(task, "fd").text);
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

/* As proc(5) numbers them. Both kinds of CPU time have two fields. */
enum { STATE = 3, PARENT, FLAGS = 9, OWN_TIMES = 14, CHILDREN_TIMES = 16, START = 22 };

static bool split_stat(char *text, char *fields[START + 1])
{
    char *name_end = strrchr(text, ')');
    char *rest = name_end && name_end[1] ? name_end + strlen(") ") : NULL;
    for (size_t i = STATE; i <= START; i++)
        fields[i] = strsep(&rest, " ");
    return fields[START];
}

double read_cpu_seconds(pid_t process, bool with_own)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", process), *text = NULL;
    char *fields[START + 1];
    if (!g_file_get_contents(path, &text, NULL, NULL) || !split_stat(text, fields))
        return 0;
    int64_t ticks = 0;
    for (size_t i = with_own ? OWN_TIMES : CHILDREN_TIMES; i <= CHILDREN_TIMES + 1; i++)
        ticks += strtoll(fields[i], NULL, 10);
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

struct task_stat read_task_stat(struct task_id task)
{
    char text[512], *fields[START + 1];
    task_read(task, "stat", text, sizeof text);
    struct timespec now;
    if (!split_stat(text, fields) || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return (struct task_stat){0};
    int64_t start = strtoll(fields[START], NULL, 10) * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
    return (struct task_stat){
        .state = *fields[STATE],
        .parent = (pid_t)strtol(fields[PARENT], NULL, 10),
        .flags = strtoul(fields[FLAGS], NULL, 10),
        .age = MAX(nanoseconds_of(now) - start, 0),
    };
}

bool task_is_stopped(struct task_id task)
{
    return g_ascii_toupper(read_task_stat(task).state) == 'T';
}

static bool task_has_ended(struct task_id task)
{
    char state = read_task_stat(task).state;
    return !state || state == 'Z' || state == 'X';
}

enum task_activity read_activity(struct task_file *file, struct blocked_call *call)
{
    char text[256], *next = text;
    /* The files of a thread that has ended belong to root. */
    if (task_file_read(file, text, sizeof text) < 0)
        return errno == ESRCH || task_has_ended(file->task) ? TASK_GONE : TASK_REFUSED;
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

const char *status_field(const char *status, const char *name)
{
    g_autofree char *heading = g_strdup_printf("\n%s:\t", name);
    const char *line = status ? strstr(status, heading) : NULL;
    return line ? line + strlen(heading) : "";
}

pid_t status_id(const char *status, const char *name, pid_t otherwise)
{
    pid_t id = otherwise;
    for (char *next = (char *)status_field(status, name); g_ascii_isdigit(*next);
         next += *next == '\t')
        id = (pid_t)strtol(next, &next, 10);
    return id;
}

bool read_task_status(pid_t thread, struct task_status *status)
{
    g_autofree char *text = task_read_all((struct task_id){thread, thread}, "status");
    if (!text)
        return false;
    status->id = (struct task_id){status_id(text, "Tgid", 0), thread};
    status->inner_id = (struct task_id){status_id(text, "NStgid", status->id.process),
                                        status_id(text, "NSpid", thread)};
    status->parent = status_id(text, "PPid", 0);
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
