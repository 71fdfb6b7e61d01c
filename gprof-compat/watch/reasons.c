#include "watch/reasons.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "watch/remote_memory.h"

enum { MAX_POLLED = 16, POLLED_SET_LIFE_NS = 100000000 };

/* Beyond enum wait_reason: calls whose reason depends on their arguments. */
enum { BY_DESCRIPTOR = WAIT_REASON_COUNT, BY_POLL, BY_SELECT, BY_EPOLL, BY_FCNTL };

static const struct {
    long number;
    unsigned reason;
} CALLS[] = {
#include "watch/system_calls.def"
};

/* In a set of descriptors, the later kind tells more of what the thread waits for. */
enum descriptor_kind {
    KIND_NONE,
    KIND_TIMER,
    KIND_UNKNOWN,
    KIND_FILE,
    KIND_PIPE,
    KIND_PROCESS,
    KIND_WAKE_UP,
    KIND_SOCKET,
};

static const enum wait_reason REASON_OF_KIND[] = {
    [KIND_NONE] = WAIT_SLEEP,   [KIND_TIMER] = WAIT_SLEEP,    [KIND_UNKNOWN] = WAIT_OTHER,
    [KIND_FILE] = WAIT_FILE,    [KIND_PIPE] = WAIT_NETWORK,   [KIND_PROCESS] = WAIT_CHILD,
    [KIND_WAKE_UP] = WAIT_LOCK, [KIND_SOCKET] = WAIT_NETWORK,
};

static struct task_path descriptor_path(struct task_id task, const char *folder, int descriptor)
{
    char name[32];
    snprintf(name, sizeof name, "%s/%d", folder, descriptor);
    return task_path(task, name);
}

static enum descriptor_kind kind_of(struct task_id task, int descriptor)
{
    static const struct {
        const char *start;
        enum descriptor_kind kind;
    } NAMES[] = {
        {"socket:", KIND_SOCKET},
        {"pipe:", KIND_PIPE},
        {"anon_inode:[eventfd]", KIND_WAKE_UP},
        {"anon_inode:[signalfd]", KIND_WAKE_UP},
        {"anon_inode:[timerfd]", KIND_TIMER},
        {"anon_inode:[eventpoll]", KIND_SOCKET},
        {"anon_inode:[pidfd]", KIND_PROCESS},
        {"pidfd:", KIND_PROCESS},
        {"/dev/pts/", KIND_PIPE},
        {"/dev/ptmx", KIND_PIPE},
        {"/dev/tty", KIND_PIPE},
    };
    struct task_path path = descriptor_path(task, "fd", descriptor);
    char name[32] = "";
    if (readlink(path.text, name, sizeof name - 1) < 0)
        return KIND_UNKNOWN;
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        if (g_str_has_prefix(name, NAMES[i].start))
            return NAMES[i].kind;
    }
    /* The thread may be waiting for a file server, which must not be asked. */
    struct statx status;
    if (*name != '/' || statx(AT_FDCWD, path.text, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
        return *name == '/' ? KIND_FILE : KIND_UNKNOWN;
    return S_ISFIFO(status.stx_mode)  ? KIND_PIPE
           : S_ISCHR(status.stx_mode) ? KIND_UNKNOWN
                                      : KIND_FILE;
}

/* It may count more than it holds. So large a set is taken for a server's. */
struct descriptors {
    size_t count;
    int items[MAX_POLLED];
};

static void add_descriptor(struct descriptors *set, int descriptor)
{
    if (descriptor >= 0 && set->count < MAX_POLLED)
        set->items[set->count] = descriptor;
    set->count += descriptor >= 0;
}

static void list_poll(struct task_id task, const struct blocked_call *call, struct descriptors *set)
{
    struct pollfd items[MAX_POLLED];
    unsigned count = call->arguments[1];
    if (count > MAX_POLLED ||
        (count && !remote_read(task.thread, call->arguments[0], items, count * sizeof *items))) {
        set->count = MAX_POLLED + 1;
        return;
    }
    for (size_t i = 0; i < count; i++)
        add_descriptor(set, items[i].fd);
}

static void list_select(struct task_id task, const struct blocked_call *call,
                        struct descriptors *set)
{
    int count = CLAMP((int)call->arguments[0], 0, FD_SETSIZE);
    for (size_t argument = 1; argument <= 3 && count; argument++) {
        fd_set bits = {0};
        if (call->arguments[argument])
            remote_read(task.thread, call->arguments[argument], &bits, sizeof bits);
        for (int descriptor = 0; descriptor < count; descriptor++)
            add_descriptor(set, FD_ISSET(descriptor, &bits) ? descriptor : -1);
    }
}

static void list_epoll(struct task_id task, const struct blocked_call *call,
                       struct descriptors *set)
{
    static const char HEADING[] = "\ntfd:";
    char name[32], text[4096];
    snprintf(name, sizeof name, "fdinfo/%d", (int)call->arguments[0]);
    if (task_read(task, name, text, sizeof text) < 0)
        set->count = MAX_POLLED + 1;
    for (char *line = text; (line = strstr(line, HEADING));)
        add_descriptor(set, (int)strtol(line + strlen(HEADING), &line, 10));
}

static enum wait_reason reason_for_set(struct task_id task, const struct blocked_call *call,
                                       unsigned how)
{
    struct descriptors set = {0};
    (how == BY_POLL ? list_poll : how == BY_SELECT ? list_select : list_epoll)(task, call, &set);
    enum descriptor_kind kind = set.count > MAX_POLLED ? KIND_SOCKET : KIND_NONE;
    for (size_t i = 0; i < set.count && kind != KIND_SOCKET; i++) {
        enum descriptor_kind next = kind_of(task, set.items[i]);
        kind = MAX(kind, next);
    }
    return REASON_OF_KIND[kind];
}

static unsigned listed_reason(long number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CALLS); i++) {
        if (CALLS[i].number == number)
            return CALLS[i].reason;
    }
    return WAIT_OTHER;
}

enum wait_reason reason_for(struct task_id task, const struct blocked_call *call, int64_t now,
                            struct polled_set *last_polled)
{
    if (call->number == NO_SYSTEM_CALL)
        return task_is_stopped(task) ? WAIT_STOPPED : WAIT_PAGE_FAULT;
    unsigned reason = listed_reason(call->number);
    const uintptr_t *arguments = call->arguments;
    switch (reason) {
    case BY_DESCRIPTOR:
        return REASON_OF_KIND[kind_of(task, (int)arguments[0])];
    case BY_FCNTL:
        return (int)arguments[1] == F_SETLKW || (int)arguments[1] == F_OFD_SETLKW ? WAIT_LOCK
                                                                                  : WAIT_FILE;
    case BY_POLL:
    case BY_SELECT:
        return reason_for_set(task, call, reason);
    case BY_EPOLL:
        /* The kernel lists the whole set, however large. */
        if (now >= last_polled->expires || call->sp != last_polled->sp ||
            arguments[0] != last_polled->set)
            *last_polled = (struct polled_set){call->sp, arguments[0], now + POLLED_SET_LIFE_NS,
                                               reason_for_set(task, call, reason)};
        return last_polled->reason;
    default:
        return reason;
    }
}
