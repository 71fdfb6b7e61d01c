#include "module_files.h"

#include "module_exports.h"
#include "os/file.h"
#include "os/fork_gate.h"
#include "os/text.h"
#include "settings/settings.h"

#include <string.h>

static uint64_t first_root;

static uint64_t identity_behind(const char *path)
{
    struct file_status status;
    return file_status_behind(path, &status) == 0 ? status.identity : 0;
}

void module_files_prepare(void)
{
    if (wants_full_profile())
        first_root = identity_behind("/");
}

/* Such a path means something else to whoever reads the profile. */
static bool is_of_this_process(const char *path)
{
    return after_prefix(path, "/proc/") || after_prefix(path, "/dev/fd/");
}

/* The loader's path is kept while it is right: it has the name that users know, such as libz.so.1,
 * where the kernel's has that of the link's target. */
static bool has_moved(const struct module *module, const struct mapped_file *file)
{
    if (is_of_this_process(module->path))
        return true;
    if (file->is_deleted || strcmp(module->path, file->path) == 0)
        return false;
    uint64_t mapped = identity_behind(file->path);
    /* After chroot, the kernel's path is one that only this process can follow. */
    return mapped && (module->path[0] != '/' || mapped != identity_behind(module->path)) &&
           identity_behind("/") == first_root;
}

static void keep_exports(struct module *module)
{
    struct image image;
    if (image_at(module->loaded_at, &image))
        module_keep_exports(module, &image);
}

struct search {
    struct module *only; /* NULL for all */
    lost_file_visitor *visit_lost;
};

static void visit_file(void *closure, const struct mapped_file *file)
{
    const struct search *search = closure;
    for (struct module *module = &executable_module; module; module = module->next) {
        if ((search->only && module != search->only) || module->loaded_at < file->start ||
            module->loaded_at >= file->end)
            continue;
        if (has_moved(module, file))
            module_set_present_path(module, file->path);
        if (!file->is_deleted)
            continue;
        keep_exports(module);
        if (search->visit_lost)
            search->visit_lost(module, file);
    }
}

void module_files_find(lost_file_visitor *visit_lost)
{
    mapped_files_visit(visit_file, &(struct search){.visit_lost = visit_lost});
    /* The vDSO has a name but no path. */
    for (struct module *module = &executable_module; module; module = module->next)
        if (module->loaded_at && base_name(module->present_path) == module->present_path)
            keep_exports(module);
}

void module_files_note_unload(const struct unloading_library *library)
{
    struct module *module = library->place.module;
    if (!module || module->exports || !wants_full_profile())
        return;
    module->loaded_at = library->place.start;
    keep_exports(module);
    if (module->path[0] != '/' || is_of_this_process(module->path)) {
        fork_gate_begin_descriptors();
        mapped_files_visit(visit_file, &(struct search){.only = module});
        fork_gate_end_descriptors();
    }
    module->loaded_at = 0;
}
