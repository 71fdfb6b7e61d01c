/* Files, for callers that have signals blocked. Failures are negative errnos. Where the kernel
 * lacks a system call or a filter refuses it, another that does the same is tried. */
#ifndef GMON2_FILE_H
#define GMON2_FILE_H

#include "kernel.h"

#include <fcntl.h>
#include <sys/stat.h>

struct file_status {
    mode_t mode;
    uid_t owner;
    uint64_t size;
    uint64_t inode;
    uint64_t identity; /* of device and inode */
};

/* Does not follow a final symlink. */
int file_status_at(const char *path, struct file_status *status);
int file_status_of(int descriptor, struct file_status *status);

/* These two do follow it. The second opens for reading. */
int file_status_behind(const char *path, struct file_status *status);
int file_open_behind(const char *path);

/* Follows no final symlink, never blocks, and never returns a standard descriptor: other threads
 * may still be printing to one that the program has closed. */
int file_open(const char *path, int flags, mode_t mode);

/* Leaves a FIFO or device alone, and fails. */
int file_open_regular(const char *path, int flags);

static inline int file_close(int descriptor)
{
    return KERNEL_CALL(SYS_close, descriptor);
}

long file_read(int descriptor, void *bytes, size_t size);

/* Opens, reads once and closes, which gives all of a small file in /proc or /sys. */
long file_read_start(const char *path, void *bytes, size_t size);

/* Writes everything, and keeps the SIGPIPE or SIGXFSZ of a failure from the program. */
int file_write(int descriptor, const void *bytes, size_t size);

/* Whether a file system or a filter can have given this error for the call as such. */
static inline bool file_call_is_refused(int error)
{
    return error == -ENOSYS || error == -EPERM || error == -EACCES || error == -EOPNOTSUPP ||
           error == -EINVAL || error == -ENOLCK;
}

/* A short pause in a wait for another process. Returns false if the user wants the program gone. */
bool file_wait_a_moment(void);

#endif
