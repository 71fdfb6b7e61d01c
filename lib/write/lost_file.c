#include "lost_file.h"

#include "mailbox.h"
#include "mailbox_layout.h"
#include "names.h"
#include "os/file.h"
#include "os/layout_id.h"

enum { MOST_SIZE = 1 << 30 };

static int open_if_mapped(const char *path, const struct mapped_file *file)
{
    struct file_status status;
    bool is_mapped = file_status_behind(path, &status) == 0 && S_ISREG(status.mode) &&
                     status.inode == file->inode && status.size <= MOST_SIZE;
    return is_mapped ? file_open_behind(path) : -ENOENT;
}

/* The loader's path may be that of a descriptor. Only a privileged process may follow the links of
 * map_files. */
static int open_lost_file(const struct module *module, const struct mapped_file *file)
{
    char buffer[sizeof "/proc/self/map_files/-" + 4 * sizeof(uintptr_t)];
    struct text link = TEXT_IN(buffer);
    text_add(&link, "/proc/self/map_files/");
    text_add_digits(&link, file->start, 16, 1);
    text_add(&link, "-");
    text_add_digits(&link, file->end, 16, 1);
    int descriptor =
        open_if_mapped(module == &executable_module ? "/proc/self/exe" : module->path, file);
    return descriptor >= 0 ? descriptor : open_if_mapped(buffer, file);
}

/* Fails if another process, or an earlier dump, has made the copy. */
static int create_copy(const struct module *module)
{
    static char buffer[PATH_MAX];
    struct text path = TEXT_IN(buffer);
    name_full_profile(&path);
    path.length = base_name(buffer) - buffer;
    text_add(&path, COPY_PREFIX);
    text_add(&path, module->build_id);
    /* Different libraries may have one layout. */
    if (after_prefix(module->build_id, LAYOUT_ID_PREFIX))
        text_add(&path, base_name(module->present_path));
    return file_open(buffer, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
}

void lost_file_copy(const struct module *module, const struct mapped_file *file)
{
    static char piece[32 << 10];
    int original = mailbox_belongs_to_record() ? open_lost_file(module, file) : -ENOENT;
    if (original < 0)
        return;
    int copy = create_copy(module);
    if (copy >= 0) {
        long got;
        do
            got = file_read(original, piece, sizeof piece);
        while (got > 0 && file_write(copy, piece, got) == 0);
        file_close(copy);
    }
    file_close(original);
}
