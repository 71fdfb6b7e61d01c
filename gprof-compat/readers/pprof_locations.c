#include "readers/pprof_reader.h"

#include "support/text.h"

/* A path that was not UTF-8 is stored with escapes. The caller frees the result. */
static char *true_path(const char *stored)
{
    g_autofree char *unescaped = text_unescape_bytes(stored);
    bool was_escaped = !g_str_equal(unescaped, stored) && !g_file_test(stored, G_FILE_TEST_EXISTS);
    return g_strdup(was_escaped ? unescaped : stored);
}

static void read_mapping(struct pprof_reader *reader, const Pprof__Mapping *source)
{
    g_autofree char *path = true_path(pprof_text(reader, source->path_text));
    struct mapping *mapping = profile_mapping(
        reader->profile, path, pprof_text(reader, source->build_id_text), source->file_offset);
    if (!mapping->limit) {
        mapping->start = source->start;
        mapping->limit = source->limit;
    }
    *pprof_with_id(&reader->mappings, source->id) =
        (struct by_id){source->id, mapping, mapping->start - source->start};
}

/* The last line is the function that the others were inlined into. */
static const char *symbol_of(struct pprof_reader *reader, const Pprof__Location *source)
{
    if (!source->n_lines)
        return NULL;
    uint64_t id = source->lines[source->n_lines - 1]->function_id;
    const Pprof__Function *function = pprof_referred_to(reader, &reader->functions, id)->item;
    if (!function)
        return NULL;
    return pprof_kept_text(reader,
                           function->symbol_text ? function->symbol_text : function->name_text);
}

static void read_location(struct pprof_reader *reader, const Pprof__Location *source)
{
    const char *symbol = symbol_of(reader, source);
    struct location *location = NULL;
    if (source->mapping_id) {
        const struct by_id *mapping =
            pprof_referred_to(reader, &reader->mappings, source->mapping_id);
        location = profile_location(reader->profile, mapping->item,
                                    source->address + mapping->shift, NULL);
        if (symbol)
            location->stored_symbol = symbol;
    } else {
        location = profile_location(reader->profile, NULL, source->address, symbol);
    }
    pprof_with_id(&reader->locations, source->id)->item = location;
}

void pprof_read_locations(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    for (size_t i = 0; i < file->n_mappings; i++)
        read_mapping(reader, file->mappings[i]);
    for (size_t i = 0; i < file->n_functions; i++)
        pprof_with_id(&reader->functions, file->functions[i]->id)->item = file->functions[i];
    for (size_t i = 0; i < file->n_locations; i++)
        read_location(reader, file->locations[i]);
}
