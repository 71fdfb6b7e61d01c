#include "symbols/binary_search.h"

#include <elf.h>
#include <fts.h>

#include "../../lib/write/mailbox_layout.h"
#include "support/intern.h"
#include "support/magic.h"
#include "support/messages.h"
#include "symbols/debug_files.h"
#include "symbols/matching.h"

enum { MAX_FILES_IN_DIRECTORY = 1000000 };

struct binary_search {
    const struct profile *profile;
    const char *drop_box;
    GHashTable *opened;      /* by interned path: a binary may have several mappings */
    GPtrArray *files;        /* the interned paths below the directories */
    GHashTable *by_build_id; /* those that are binaries; made when a name is of no use */
};

static GSList *offered;

void binary_search_offer(char *path)
{
    offered = g_slist_prepend(offered, path);
}

struct binary_search *binary_search_new(const struct profile *profile)
{
    struct binary_search *search = g_new0(struct binary_search, 1);
    search->profile = profile;
    search->opened = g_hash_table_new(NULL, NULL);
    search->files = g_ptr_array_new();
    for (const GSList *path = offered; path; path = path->next)
        g_ptr_array_add(search->files, (char *)intern(path->data));
    return search;
}

static int compare_names(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void binary_search_add_directory(struct binary_search *search, const char *directory)
{
    debug_files_add_directory(directory);
    FTS *walk = fts_open((char *[]){(char *)directory, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, compare_names);
    size_t count = 0;
    for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (++count > MAX_FILES_IN_DIRECTORY)
            fatal("%s holds more than %d files; give --exe the directory of the binaries",
                  directory, MAX_FILES_IN_DIRECTORY);
        if (entry->fts_info == FTS_DNR && entry->fts_level == FTS_ROOTLEVEL)
            fatal("%s: %s", directory, g_strerror(entry->fts_errno));
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            g_ptr_array_add(search->files, (char *)intern(entry->fts_path));
    }
    if (walk)
        fts_close(walk);
}

void binary_search_use_copies(struct binary_search *search, const char *drop_box)
{
    search->drop_box = drop_box;
}

static struct binary *open_once(struct binary_search *search, const char *path, GError **error)
{
    struct binary *binary = g_hash_table_lookup(search->opened, intern(path));
    if (!binary && (binary = binary_open(path, error)))
        g_hash_table_insert(search->opened, (char *)binary->path, binary);
    return binary;
}

/* A debug file has its binary's build ID, but no code. */
static bool has_code(const struct binary *binary)
{
    for (const asection *section = binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE && section->flags & SEC_HAS_CONTENTS)
            return true;
    }
    return false;
}

static struct binary *candidate(struct binary_search *search, const struct mapping *mapping,
                                const char *path)
{
    struct binary *binary = path ? open_once(search, path, NULL) : NULL;
    return binary && binary_is_build_of(binary, mapping) && has_code(binary) ? binary : NULL;
}

/* One that has another name on disk takes that of its mapping. */
static struct binary *renamed_candidate(struct binary_search *search, const struct mapping *mapping,
                                        const char *path)
{
    struct binary *binary = candidate(search, mapping, path);
    g_autofree char *name = g_path_get_basename(mapping->path);
    if (binary && !binary->functions)
        binary->module = intern(name);
    return binary;
}

static struct binary *find_copy(struct binary_search *search, const struct mapping *mapping)
{
    g_autofree char *name = g_path_get_basename(mapping->path);
    g_autofree char *path = g_strconcat(search->drop_box, "/" COPY_PREFIX, mapping->key.build_id,
                                        has_build_id(mapping) ? "" : name, NULL);
    return renamed_candidate(search, mapping, path);
}

/* Of several copies, one that has not been stripped is best. */
static struct binary *find_by_name(struct binary_search *search, const struct mapping *mapping)
{
    const char *name = strrchr(mapping->path, '/');
    struct binary *best = NULL;
    ARRAY_EACH(const char, path, search->files) {
        struct binary *binary =
            name && g_str_has_suffix(path, name) ? candidate(search, mapping, path) : NULL;
        if (binary && (!best || (!binary_has_own_symbols(best) && binary_has_own_symbols(binary))))
            best = binary;
    }
    if (best && !has_build_id(mapping))
        note_if_rebuilt(search->profile, best);
    return best;
}

static struct binary *find_by_build_id(struct binary_search *search, const struct mapping *mapping)
{
    if (!search->by_build_id) {
        search->by_build_id = g_hash_table_new(NULL, NULL);
        ARRAY_EACH(const char, path, search->files) {
            bool is_elf =
                g_file_test(path, G_FILE_TEST_IS_REGULAR) && file_starts_with(path, ELFMAG);
            struct binary *binary = is_elf ? binary_open(path, NULL) : NULL;
            if (!binary)
                continue;
            if (has_code(binary) && (binary_has_own_symbols(binary) ||
                                     !g_hash_table_contains(search->by_build_id, binary->build_id)))
                g_hash_table_insert(search->by_build_id, (char *)binary->build_id, (char *)path);
            binary_close(binary);
        }
    }
    const char *path = g_hash_table_lookup(search->by_build_id, mapping->key.build_id);
    g_autofree char *published = path ? NULL : binary_with_build_id(mapping->key.build_id);
    return renamed_candidate(search, mapping, path ? path : published);
}

static struct binary *find_at_own_path(struct binary_search *search, const struct mapping *mapping,
                                       GError **error)
{
    struct binary *binary = open_once(search, mapping->path, error);
    if (!binary)
        return NULL;
    if (!binary_is_build_of(binary, mapping))
        fail(error, "%s was rebuilt since the run (its %s differs)", binary->path,
             has_build_id(mapping) ? "build ID" : "code");
    else if (!has_build_id(mapping) && binary->changed_s > search->profile->written_s)
        fail(error, "%s has no build ID and may have been rebuilt since the run", binary->path);
    else
        return binary;
    return NULL;
}

struct binary *binary_search_find(struct binary_search *search, const struct mapping *mapping,
                                  GError **error)
{
    g_autoptr(GError) problem = NULL;
    struct binary *binary = find_by_name(search, mapping);
    /* Without a build ID, the file that has taken its place may pass for it. */
    if (!binary && search->drop_box && !has_build_id(mapping))
        binary = find_copy(search, mapping);
    if (!binary)
        binary = find_at_own_path(search, mapping, &problem);
    if (!binary && search->drop_box)
        binary = find_copy(search, mapping);
    if (!binary && has_build_id(mapping))
        binary = find_by_build_id(search, mapping);
    if (!binary)
        g_propagate_error(error, g_steal_pointer(&problem));
    return binary;
}
