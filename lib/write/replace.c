#include "replace.h"

#include "os/file.h"
#include "os/hash.h"
#include "os/text.h"

#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

/* The file that is being written, before it gets its name. */
static struct {
    char path[PATH_MAX];
    size_t length;
    uint64_t checksum;
} hidden;

static bool name_hidden_file(const char *path, uint64_t number)
{
    struct text name = TEXT_IN(hidden.path);
    text_add_directory_of(&name, path);
    text_add(&name, ".gmon2-");
    text_add_digits(&name, number, 16, 16);
    hidden.length = name.overflowed ? 0 : name.length + 1;
    hidden.checksum = hash_bytes(1, hidden.path, hidden.length);
    return !name.overflowed;
}

void replace_abandon(void)
{
    if (hidden.length && hidden.length <= sizeof hidden.path &&
        hidden.checksum == hash_bytes(1, hidden.path, hidden.length))
        KERNEL_CALL(SYS_unlinkat, AT_FDCWD, hidden.path, 0);
    hidden.length = 0;
}

void replace_cancel(const char *path, uint64_t number)
{
    name_hidden_file(path, number);
    replace_abandon();
}

void replace_after_fork(void)
{
    hidden.length = 0;
}

static bool is_wanted(const struct replacement *replacement)
{
    return !replacement->is_wanted || replacement->is_wanted();
}

static mode_t mode_of(const struct replacement *replacement)
{
    return replacement->is_private ? 0600 : 0666;
}

static int produce_and_close(struct replacement *replacement, int descriptor)
{
    struct sink out = sink_to_file(descriptor);
    replacement->produce(replacement, &out);
    int error = sink_flush(&out);
    /* NFS reports a full disk only here. */
    int close_error = file_close(descriptor);
    if (error || close_error == -EINTR || file_call_is_refused(close_error))
        return error;
    return close_error;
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
    return produce_and_close(replacement, descriptor);
}

/* The last resort, which needs only open and write. A failure costs the old content. */
static int write_directly(struct replacement *replacement, int flags)
{
    if (!is_wanted(replacement))
        return -ECANCELED;
    int descriptor = file_open(replacement->path, O_WRONLY | O_TRUNC | flags, mode_of(replacement));
    return descriptor < 0 ? descriptor : produce_and_close(replacement, descriptor);
}

static int write_at(int descriptor, size_t offset, const uint8_t *bytes, size_t size)
{
    long error = KERNEL_CALL(SYS_lseek, descriptor, offset, SEEK_SET);
    return error < 0 ? error : file_write(descriptor, bytes, size);
}

static int overwrite(int descriptor, size_t old_size, const uint8_t *bytes, size_t size)
{
    if (size > kernel_soft_limit(RLIMIT_FSIZE))
        return -EFBIG;
    /* The part that needs new space goes first, while the old content can still be kept. */
    size_t overlap = old_size < size ? old_size : size;
    int error = write_at(descriptor, overlap, bytes + overlap, size - overlap);
    if (!error)
        error = write_at(descriptor, 0, bytes, overlap);
    int cut = KERNEL_CALL(SYS_ftruncate, descriptor, error ? old_size : size);
    return error ? error : cut;
}

static int write_in_place(struct replacement *replacement, int descriptor, size_t old_size)
{
    struct sink content = {0};
    sink_begin_in_memory(&content);
    replacement->produce(replacement, &content);
    int error = is_wanted(replacement) ? content.error : -ECANCELED;
    if (!error)
        error = overwrite(descriptor, old_size, content.bytes, content.used);
    sink_release_memory(&content);
    return file_call_is_refused(error) ? write_directly(replacement, 0) : error;
}

static int rename_over(const char *from, const char *to)
{
#ifdef SYS_renameat
    return KERNEL_CALL(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to);
#else
    return KERNEL_CALL(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0);
#endif
}

/* `existing` is NULL if there is no file yet. */
static int write_beside_and_rename(struct replacement *replacement,
                                   const struct file_status *existing)
{
    const char *path = replacement->path;
    if (!name_hidden_file(path, replacement->number ? replacement->number : random_number()))
        return -ENAMETOOLONG;
    int descriptor = file_open(hidden.path, O_WRONLY | O_CREAT | O_EXCL, mode_of(replacement));
    if (descriptor < 0) {
        hidden.length = 0;
        return descriptor;
    }
    if (existing)
        KERNEL_CALL(SYS_fchmod, descriptor, existing->mode & 0777);
    int error = produce_and_close(replacement, descriptor);
    if (!error)
        error = is_wanted(replacement) ? rename_over(hidden.path, path) : -ECANCELED;
    if (error)
        replace_abandon();
    hidden.length = 0;
    return error;
}

/* The directory is closed to us, the file is a mount point, or nothing can be renamed here. */
static bool calls_for_writing_in_place(int error)
{
    return file_call_is_refused(error) || error == -EROFS || error == -EBUSY || error == -EXDEV;
}

static int replace_regular_file(struct replacement *replacement, const struct file_status *status)
{
    /* Also respects a file that is closed to us, which a rename would not. */
    int descriptor = file_open(replacement->path, O_WRONLY, 0);
    if (descriptor < 0)
        return descriptor;
    int error = write_beside_and_rename(replacement, status);
    if (calls_for_writing_in_place(error))
        error = write_in_place(replacement, descriptor, status->size);
    file_close(descriptor);
    return error;
}

int replace_file(struct replacement *replacement)
{
    replacement->is_stream = false;
    struct file_status status;
    int error = file_status_at(replacement->path, &status);
    if (error == -ENOENT) {
        error = write_beside_and_rename(replacement, NULL);
        return calls_for_writing_in_place(error) ? write_directly(replacement, O_CREAT | O_EXCL)
                                                 : error;
    }
    /* What is there is unknown. It may be a device, which a rename would destroy. */
    if (file_call_is_refused(error))
        return write_directly(replacement, O_CREAT);
    if (error)
        return error;
    if (S_ISLNK(status.mode))
        return -ELOOP;
    return S_ISREG(status.mode) ? replace_regular_file(replacement, &status)
                                : write_stream(replacement, &status);
}
