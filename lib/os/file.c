#include "file.h"

#include "hash.h"
#include "signal_set.h"

#include <poll.h>
#include <unistd.h>

/* statx has one layout on every architecture, and not every libc declares it. */
struct kernel_statx {
    uint32_t unused_head[7];
    uint16_t mode, unused_padding;
    uint64_t inode, size;
    uint64_t unused_middle[11];
    uint32_t device_major, device_minor;
    uint64_t unused_tail[14];
};
_Static_assert(sizeof(struct kernel_statx) == 256, "the size of struct statx");

enum { WANT_TYPE_MODE_INODE_SIZE = 0x303, WAIT_MS = 5 };

static int read_status(int descriptor, const char *path, int flags, struct file_status *status)
{
    struct kernel_statx answer = {0};
    int error = KERNEL_CALL(SYS_statx, descriptor, path, flags, WANT_TYPE_MODE_INODE_SIZE, &answer);
    status->mode = answer.mode;
    status->size = answer.size;
    status->identity = hash_mix(hash_mix(answer.inode, answer.device_major), answer.device_minor);
    return error;
}

int file_status_at(const char *path, struct file_status *status)
{
    return read_status(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, status);
}

int file_status_of(int descriptor, struct file_status *status)
{
    return read_status(descriptor, "", AT_EMPTY_PATH, status);
}

int file_open(const char *path, int flags, mode_t mode)
{
    flags |= O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_LARGEFILE;
    int descriptor = KERNEL_CALL(SYS_openat, AT_FDCWD, path, flags, mode);
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = KERNEL_CALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return descriptor;
    file_close(descriptor);
    return moved;
}

static bool user_interrupts(void)
{
    return signals_pending() & (SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGQUIT));
}

bool file_wait_a_moment(void)
{
    kernel_sleep_ms(WAIT_MS);
    return !user_interrupts();
}

static bool wait_until_writable(int descriptor)
{
    struct pollfd watch = {.fd = descriptor, .events = POLLOUT};
    struct kernel_time patience = {.seconds = 1};
    return KERNEL_CALL(SYS_ppoll, &watch, 1, &patience) > 0 || !user_interrupts();
}

int file_write(int descriptor, const void *bytes, size_t size)
{
    signal_set ours = (SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ)) & ~signals_pending();
    for (const char *next = bytes; size;) {
        long written = KERNEL_CALL(SYS_write, descriptor, next, size);
        if (written > 0) {
            next += written;
            size -= written;
        } else if (written != -EAGAIN || !wait_until_writable(descriptor)) {
            struct kernel_time no_wait = {0, 0};
            if (written == -EPIPE || written == -EFBIG)
                KERNEL_CALL(SYS_rt_sigtimedwait, &ours, NULL, &no_wait, sizeof ours);
            return written ? written : -EIO;
        }
    }
    return 0;
}
