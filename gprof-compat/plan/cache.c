#include "plan/cache.h"

#include <glib/gstdio.h>
#include <utime.h>
#include <zlib.h>

#include "support/text.h"
#include "symbols/debug_files.h"

enum { DAYS_KEPT = 30, SECONDS_PER_DAY = 24 * 60 * 60 };

/* A file holds a plan and then this. Another build of the command may plan otherwise. */
static uint32_t checksum_of(const void *plan, size_t size)
{
    static const char RELEASE[] = PACKAGE_VERSION;
    return crc32_z(crc32(PLAN_VERSION, (const Bytef *)RELEASE, sizeof RELEASE), plan, size);
}

static struct module_plan *read_cached(const char *file, const struct image *image)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    uint32_t checksum = 0;
    if (!g_file_get_contents(file, &bytes, &size, NULL) ||
        size < sizeof(struct module_plan) + sizeof checksum)
        return NULL;
    size -= sizeof checksum;
    memcpy(&checksum, bytes + size, sizeof checksum);
    const struct module_plan *module = (void *)bytes;
    if (checksum != checksum_of(bytes, size) || module_plan_size(module) != size ||
        module->plan.code_hash != image->head.code_hash)
        return NULL;
    utime(file, NULL);
    return (void *)g_steal_pointer(&bytes);
}

/* Each rebuild of a program leaves a plan behind. */
static void remove_unused(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(file, &status) == 0 &&
            status.st_mtime < time(NULL) - (time_t)DAYS_KEPT * SECONDS_PER_DAY)
            g_unlink(file);
    }
}

static void write_cached(const char *folder, const char *file, const struct module_plan *module)
{
    uint32_t checksum = checksum_of(module, module_plan_size(module));
    g_autoptr(GString) bytes = g_string_new_len((const char *)module, module_plan_size(module));
    g_string_append_len(bytes, (const char *)&checksum, sizeof checksum);
    g_mkdir_with_parents(folder, S_IRWXU);
    remove_unused(folder);
    g_file_set_contents_full(file, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_CONSISTENT,
                             S_IRUSR | S_IWUSR, NULL);
}

struct module_plan *module_plan_get(struct image *image, const char *path, GError **error)
{
    g_autoptr(GStringChunk) names = g_string_chunk_new(1 << 16);
    g_autoptr(GArray) symbols = function_symbols_of(path, names);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "gmon2", "plans", NULL);
    /* A stripped copy has the same build ID, and another plan. */
    g_autofree char *file = g_strdup_printf("%s/%s-%u", folder, image->build_id, symbols->len);
    struct module_plan *module = *image->build_id ? read_cached(file, image) : NULL;
    if (module)
        return module;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *printable = text_printable(name);
    module = module_plan_make(image, symbols, printable, error);
    if (module && *image->build_id)
        write_cached(folder, file, module);
    return module;
}
