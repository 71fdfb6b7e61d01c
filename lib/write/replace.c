#include "replace.h"

#include "os/file.h"
#include "os/hash.h"
#include "os/text.h"

#include <limits.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

/* Another process replaced or made the file meanwhile. */
enum { TRY_AGAIN = 1 };

/* For a holder of the file's lock that makes no progress, such as a stopped process. */
enum { LOCK_PATIENCE_MS = 30000 };

static int produce_into(struct replacement *replacement, int descriptor, const struct sink *old)
{
    struct sink out = sink_to_file(descriptor);
    replacement->produce(replacement, &out, old);
    return sink_flush(&out);
}

static int write_stream(struct replacement *replacement, const struct file_status *status)
{
    int descriptor;
    /* A FIFO's reader may come later. */
    do
        descriptor = file_open(replacement->path, O_WRONLY, 0);
    while (descriptor == -ENXIO && S_ISFIFO(status->mode) && file_wait_a_moment());
    if (descriptor < 0)
        return descriptor;
    replacement->is_stream = true;
    int error = produce_into(replacement, descriptor, &empty_sink);
    file_close(descriptor);
    return error;
}

static int write_at(int descriptor, size_t offset, const uint8_t *bytes, size_t size)
{
    long error = KERNEL_CALL(SYS_lseek, descriptor, offset, SEEK_SET);
    return error < 0 ? error : file_write(descriptor, bytes, size);
}

static int overwrite(int descriptor, size_t old_size, const uint8_t *bytes, size_t size)
{
    uint64_t size_limit[2] = {UINT64_MAX};
    KERNEL_CALL(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, size_limit);
    if (size > size_limit[0])
        return -EFBIG;
    /* The part that needs new space goes first, while the old content can still be kept. */
    size_t overlap = old_size < size ? old_size : size;
    int error = write_at(descriptor, overlap, bytes + overlap, size - overlap);
    if (!error)
        error = write_at(descriptor, 0, bytes, overlap);
    int cut = KERNEL_CALL(SYS_ftruncate, descriptor, error ? old_size : size);
    return error ? error : cut;
}

static int write_in_place(struct replacement *replacement, int descriptor, size_t old_size,
                          const struct sink *old)
{
    struct sink content = {0};
    sink_begin_in_memory(&content);
    replacement->produce(replacement, &content, old);
    int error = content.error;
    if (!error)
        error = overwrite(descriptor, old_size, content.bytes, content.used);
    sink_release_memory(&content);
    return error;
}

static int rename_over(const char *from, const char *to)
{
#ifdef SYS_renameat
    return KERNEL_CALL(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
#else
    return KERNEL_CALL(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
#endif
}

static int rename_if_absent(const char *from, const char *to)
{
    int error = KERNEL_CALL(SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0);
    if (error) /* the file system may have no links */
        return error == -EEXIST ? TRY_AGAIN : rename_over(from, to);
    KERNEL_CALL(SYS_unlinkat, AT_FDCWD, from, 0);
    return 0;
}

/* `existing` is NULL if there is no file yet. */
static int write_beside_and_rename(struct replacement *replacement,
                                   const struct file_status *existing, const struct sink *old)
{
    static char buffer[PATH_MAX];
    const char *path = replacement->path;
    struct text draft = TEXT_IN(buffer);
    text_add_span(&draft, path, base_name(path) - path);
    text_add(&draft, ".gmon2-");
    text_add_digits(&draft, random_number(), 16, 16);
    if (draft.overflowed)
        return -ENAMETOOLONG;

    int descriptor =
        file_open(buffer, O_WRONLY | O_CREAT | O_EXCL, replacement->is_private ? 0600 : 0666);
    if (descriptor < 0)
        return descriptor;
    if (existing)
        KERNEL_CALL(SYS_fchmod, descriptor, existing->mode & 0777);
    int error = produce_into(replacement, descriptor, old);
    /* NFS reports a full disk only here. */
    int close_error = file_close(descriptor);
    if (!error && close_error != -EINTR)
        error = close_error;
    if (!error)
        error = !existing && replacement->is_shared ? rename_if_absent(buffer, path)
                                                    : rename_over(buffer, path);
    if (error)
        KERNEL_CALL(SYS_unlinkat, AT_FDCWD, buffer, 0);
    return error;
}

/* The kernel drops this lock if its holder is killed. Returns false if the file was replaced. */
static bool lock_current_file(const char *path, int descriptor, struct file_status *status)
{
    for (int waited = 0; waited < LOCK_PATIENCE_MS; waited++) {
        if (KERNEL_CALL(SYS_flock, descriptor, LOCK_EX | LOCK_NB) != -EWOULDBLOCK)
            break;
        kernel_sleep_ms(1);
    }
    uint64_t locked = file_status_of(descriptor, status) ? 0 : status->identity;
    int error = file_status_at(path, status);
    return error ? error != -ENOENT : !locked || status->identity == locked;
}

static int replace_open_file(struct replacement *replacement, int descriptor,
                             struct file_status *status)
{
    struct sink old = {0};
    if (replacement->is_shared) {
        if (!lock_current_file(replacement->path, descriptor, status))
            return TRY_AGAIN;
        sink_begin_in_memory(&old);
        sink_read_file(&old, descriptor);
    }
    int error = old.error ? old.error : write_beside_and_rename(replacement, status, &old);
    /* The directory is closed to us, or the file is a mount point. */
    if (error == -EACCES || error == -EPERM || error == -EROFS || error == -EBUSY)
        error = write_in_place(replacement, descriptor, status->size, &old);
    sink_release_memory(&old);
    return error;
}

static int try_to_replace(struct replacement *replacement)
{
    struct file_status status;
    int error = file_status_at(replacement->path, &status);
    if (error)
        return error == -ENOENT ? write_beside_and_rename(replacement, NULL, &empty_sink) : error;
    if (S_ISLNK(status.mode))
        return -ELOOP;
    if (!S_ISREG(status.mode))
        return write_stream(replacement, &status);

    /* Also respects a file that is closed to us, which a rename would not. */
    int descriptor = file_open(replacement->path, replacement->is_shared ? O_RDWR : O_WRONLY, 0);
    if (descriptor < 0)
        return descriptor;
    error = replace_open_file(replacement, descriptor, &status);
    if (replacement->is_shared)
        KERNEL_CALL(SYS_flock, descriptor, LOCK_UN);
    file_close(descriptor);
    return error;
}

int replace_file(struct replacement *replacement)
{
    int result;
    replacement->is_stream = false;
    do
        result = try_to_replace(replacement);
    while (result == TRY_AGAIN);
    return result;
}
