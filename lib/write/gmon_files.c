#include "gmon_files.h"

#include "inbox.h"
#include "names.h"
#include "os/file.h"
#include "os/message.h"

#include <string.h>

static bool is_of_run(const struct destination *destination, const char *path)
{
    return run_file_lineage(path, ((const struct gmon_files *)destination)->request.module) > 0;
}

static int write_by_path(struct destination *destination)
{
    return gmon_file_write(&((struct gmon_files *)destination)->request, &destination->file);
}

static struct held_file *held_for(const struct gmon_files *files, const struct module *module)
{
    return files->request.use == GMON_FILE_OWN ? NULL : held_file_of(module);
}

static int write_where_wanted(struct destination *destination)
{
    struct gmon_files *files = (struct gmon_files *)destination;
    struct held_file *held = held_for(files, files->request.module);
    int error = -EACCES;
    /* With %p in the name, the file that a child has inherited is its second choice. */
    if (!held || strcmp(held->path, destination->file.path) != 0) {
        const struct held_file *main = held_for(files, &executable_module);
        if (!main || held_file_is_at_its_path(main))
            error = write_by_path(destination);
    }
    return error && held ? gmon_file_write_held(&files->request, held) : error;
}

/* Returns 0 if the counts are in the file, or with the parent. */
static int write_or_hand_over(struct gmon_files *files, const struct text *path)
{
    files->destination.write = write_where_wanted;
    int error = destination_try(&files->destination, path);
    enum gmon_file_use use = files->request.use;
    if (!error || use == GMON_FILE_OWN || files->destination.is_silent ||
        !destination_is_out_of_reach(error) || !gmon_file_hand_to_parent(&files->request))
        return error;
    if (files->destination.is_verbose)
        SAY("cannot write ", path->chars, ", so the parent process takes the counts");
    return 0;
}

static bool is_absent_or_gmon_file(const char *path)
{
    char magic[GMON_COOKIE_SIZE] = "";
    int descriptor = file_open_regular(path, O_RDONLY);
    if (descriptor < 0)
        return descriptor == -ENOENT;
    file_read(descriptor, magic, sizeof magic);
    file_close(descriptor);
    return memcmp(magic, GMON_COOKIE, sizeof magic) == 0;
}

static void write_library_file(struct gmon_files *files, const char *gmon_path,
                               const struct module *library, bool is_named_by_child)
{
    static char buffer[PATH_MAX];
    struct text path = TEXT_IN(buffer);
    name_library_file(&path, gmon_path, library);
    files->request.module = library;
    /* A child with fewer rights must not be able to have just any file replaced. */
    int error = is_named_by_child && !is_absent_or_gmon_file(buffer)
                    ? -EEXIST
                    : write_or_hand_over(files, &path);
    if (error)
        destination_fail(&files->destination, buffer, error);
}

bool gmon_files_write(struct gmon_files *files, struct text *path)
{
    struct destination *destination = &files->destination;
    /* Spares the work, and a chroot may have no such device. */
    if (strcmp(path->chars, "/dev/null") == 0) {
        if (destination->is_verbose)
            SAY("file: ", path->chars);
        return false;
    }
    destination->owns = is_of_run;
    files->request.module = &executable_module;
    int error = write_or_hand_over(files, path);
    destination->write = write_by_path;
    if ((error && !destination_try_elsewhere(destination, path, error)) ||
        destination->file.is_stream)
        return false;

    for (const struct module *library = executable_module.next; library; library = library->next)
        if (library->has_counts)
            write_library_file(files, path->chars, library, false);
    static struct handed_library handed;
    handed.notice = NULL;
    while (files->request.use != GMON_FILE_OWN && inbox_next_library(&handed))
        write_library_file(files, path->chars, &handed.module, true);
    return true;
}
