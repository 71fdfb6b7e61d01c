/* Files, for callers that have signals blocked. Failures are negative errnos. */
#ifndef GMON2_FILE_H
#define GMON2_FILE_H

#include "kernel.h"

#include <fcntl.h>
#include <sys/stat.h>

struct file_status {
    mode_t mode;
    uint64_t size;
    uint64_t identity; /* of device and inode */
};

/* Does not follow a final symlink. */
int file_status_at(const char *path, struct file_status *status);
int file_status_of(int descriptor, struct file_status *status);

/* Follows no final symlink, never blocks, and never returns a standard descriptor: other threads
 * may still be printing to one that the program has closed. */
int file_open(const char *path, int flags, mode_t mode);

static inline int file_close(int descriptor)
{
    return KERNEL_CALL(SYS_close, descriptor);
}

/* Writes everything, and keeps the SIGPIPE or SIGXFSZ of a failure from the program. */
int file_write(int descriptor, const void *bytes, size_t size);

/* A short pause in a wait for another process. Returns false if the user wants the program gone. */
bool file_wait_a_moment(void);

#endif
