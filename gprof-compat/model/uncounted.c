#include "model/uncounted.h"

#include <inttypes.h>

static const char HEAD[] = "#uncounted: ", ALL[] = "all", SEPARATOR[] = " in ";

static const char *name_of(const struct mapping *mapping)
{
    return *mapping->key.build_id ? mapping->key.build_id : mapping->path;
}

void uncounted_add(struct profile *profile, const struct mapping *mapping, uint64_t file_offset)
{
    uint64_t offset = file_offset - mapping->key.file_offset;
    if (offset >= mapping->limit - mapping->start)
        return;
    profile_location(profile, mapping, mapping->start + offset, NULL)->is_uncounted = true;
    profile->uncounted_marks++;
}

void uncounted_add_all(struct profile *profile, struct mapping *mapping)
{
    mapping->is_uncounted = true;
    profile->uncounted_marks++;
}

static void read_offsets(struct profile *profile, const struct mapping *mapping, const char *list)
{
    for (char *end; g_ascii_isxdigit(*list); list = end + (*end == ','))
        uncounted_add(profile, mapping, g_ascii_strtoull(list, &end, 16));
}

bool uncounted_read_comment(struct profile *profile, const char *comment)
{
    const char *separator = strstr(comment, SEPARATOR);
    if (!g_str_has_prefix(comment, HEAD) || !separator)
        return false;
    const char *list = comment + strlen(HEAD);
    CATALOG_EACH(struct mapping, mapping, &profile->mappings) {
        if (!g_str_equal(name_of(mapping), separator + strlen(SEPARATOR)))
            continue;
        if (g_str_has_prefix(list, ALL))
            uncounted_add_all(profile, mapping);
        else
            read_offsets(profile, mapping, list);
    }
    return true;
}

void uncounted_add_comments(const struct profile *profile, GPtrArray *comments)
{
    GString **lists = g_new0(GString *, profile->mappings.values->len);
    CATALOG_EACH(const struct location, location, &profile->locations) {
        const struct mapping *mapping = location->key.mapping;
        if (!location->is_uncounted)
            continue;
        GString **list = &lists[catalog_index(mapping)];
        *list = *list ? g_string_append_c(*list, ',') : g_string_new(NULL);
        g_string_append_printf(*list, "%" PRIx64,
                               location->key.address - mapping->start + mapping->key.file_offset);
    }
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        g_autoptr(GString) list = lists[catalog_index(mapping)];
        if (mapping->is_uncounted || list)
            g_ptr_array_add(comments, g_strconcat(HEAD, mapping->is_uncounted ? ALL : list->str,
                                                  SEPARATOR, name_of(mapping), NULL));
    }
    g_free(lists);
}
