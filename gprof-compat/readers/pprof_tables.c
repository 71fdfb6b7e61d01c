#include "readers/pprof_reader.h"

#include "support/intern.h"

struct by_id *pprof_with_id(struct catalog *catalog, uint64_t id)
{
    return catalog_intern(catalog, &id, sizeof id, sizeof(struct by_id));
}

struct by_id *pprof_referred_to(struct pprof_reader *reader, struct catalog *catalog, uint64_t id)
{
    struct by_id *found = pprof_with_id(catalog, id);
    if (!found->item)
        reader->damage = "a reference to something that is not in the file";
    return found;
}

const char *pprof_text(struct pprof_reader *reader, int64_t index)
{
    if (index < 0 || (uint64_t)index >= reader->file->n_strings) {
        reader->damage = "a reference to a string that is not in the file";
        return "";
    }
    return reader->file->strings[index];
}

/* Interned strings are never freed, so only those that the profile keeps become one. */
const char *pprof_kept_text(struct pprof_reader *reader, int64_t index)
{
    const char *string = pprof_text(reader, index);
    if (!*string)
        return NULL;
    if (!reader->interned[index])
        reader->interned[index] = intern(string);
    return reader->interned[index];
}
