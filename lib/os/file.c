#include "file.h"

#include "hash.h"
#include "signal_set.h"

#include <poll.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <unistd.h>

/* statx has one layout on every architecture, and not every libc declares it. */
struct kernel_statx {
    uint32_t unused_head[5], owner, unused_group;
    uint16_t mode, unused_padding;
    uint64_t inode, size;
    uint64_t unused_middle[11];
    uint32_t device_major, device_minor;
    uint64_t unused_tail[14];
};
_Static_assert(sizeof(struct kernel_statx) == 256, "the size of struct statx");

enum { WANT_TYPE_MODE_OWNER_INODE_SIZE = 0x30b, WAIT_MS = 5 };

/* Tells a refused call from a refused file: given nothing to work on, it fails the same way. A
 * second system call is tried only then, because a filter might kill the process for it. */
#define IS_REFUSED(error, call)                                                                    \
    (file_call_is_refused(error) && KERNEL_CALL(call, -1, "") == (error))

static uint64_t identity_of(uint64_t inode, uint32_t device_major, uint32_t device_minor)
{
    return hash_mix(hash_mix(inode, device_major), device_minor);
}

static int read_status_without_statx(int descriptor, const char *path, int flags,
                                     struct file_status *status)
{
    struct stat answer = {0};
#ifdef SYS_newfstatat
    int error = KERNEL_CALL(SYS_newfstatat, descriptor, path, &answer, flags);
#else
    /* Here only libc knows the kernel's layout. */
    int saved_errno = errno, error = fstatat(descriptor, path, &answer, flags) ? -errno : 0;
    errno = saved_errno;
#endif
    *status = (struct file_status){
        answer.st_mode, answer.st_uid, answer.st_size, answer.st_ino,
        identity_of(answer.st_ino, major(answer.st_dev), minor(answer.st_dev))};
    return error;
}

static int read_status(int descriptor, const char *path, int flags, struct file_status *status)
{
    struct kernel_statx answer = {0};
    int error =
        KERNEL_CALL(SYS_statx, descriptor, path, flags, WANT_TYPE_MODE_OWNER_INODE_SIZE, &answer);
    if (IS_REFUSED(error, SYS_statx))
        return read_status_without_statx(descriptor, path, flags, status);
    *status =
        (struct file_status){answer.mode, answer.owner, answer.size, answer.inode,
                             identity_of(answer.inode, answer.device_major, answer.device_minor)};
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

int file_status_behind(const char *path, struct file_status *status)
{
    return read_status(AT_FDCWD, path, 0, status);
}

static int open_path(const char *path, int flags, mode_t mode)
{
    flags |= O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_LARGEFILE;
    int descriptor = KERNEL_CALL(SYS_openat, AT_FDCWD, path, flags, mode);
#ifdef SYS_open
    if (IS_REFUSED(descriptor, SYS_openat))
        descriptor = KERNEL_CALL(SYS_open, path, flags, mode);
#endif
    if (descriptor < 0 || descriptor > STDERR_FILENO)
        return descriptor;
    int moved = KERNEL_CALL(SYS_fcntl, descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return descriptor;
    file_close(descriptor);
    return moved;
}

int file_open(const char *path, int flags, mode_t mode)
{
    return open_path(path, flags | O_NOFOLLOW, mode);
}

int file_open_behind(const char *path)
{
    return open_path(path, O_RDONLY, 0);
}

int file_open_regular(const char *path, int flags)
{
    struct file_status status;
    int error = file_status_at(path, &status);
    if (error == -ENOENT)
        return error;
    return error || S_ISREG(status.mode) || S_ISLNK(status.mode) ? file_open(path, flags, 0)
                                                                 : -EEXIST;
}

long file_read(int descriptor, void *bytes, size_t size)
{
    long got = KERNEL_CALL(SYS_read, descriptor, bytes, size);
    struct iovec part = {bytes, size};
    return IS_REFUSED(got, SYS_read) ? KERNEL_CALL(SYS_readv, descriptor, &part, 1) : got;
}

long file_read_start(const char *path, void *bytes, size_t size)
{
    int descriptor = file_open(path, O_RDONLY, 0);
    if (descriptor < 0)
        return descriptor;
    long got = KERNEL_CALL(SYS_read, descriptor, bytes, size);
    file_close(descriptor);
    return got;
}

static long write_some(int descriptor, const void *bytes, size_t size)
{
    long written = KERNEL_CALL(SYS_write, descriptor, bytes, size);
    struct iovec part = {(void *)bytes, size};
    return IS_REFUSED(written, SYS_write) ? KERNEL_CALL(SYS_writev, descriptor, &part, 1) : written;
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
        long written = write_some(descriptor, next, size);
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
