#include "readers/pprof_reader.h"

#include "support/intern.h"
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

static const char *source_path(struct pprof_reader *reader, int64_t index)
{
    const char *stored = pprof_kept_text(reader, index);
    if (!stored || !strchr(stored, '%'))
        return stored;
    g_autofree char *path = true_path(stored);
    return intern(path);
}

/* A function has the file of its lines. Where that is not the one it is declared in, the writer
 * puts it once more just before, with its declaration. */
static struct stored_frame read_function(struct pprof_reader *reader, const Pprof__Function *source,
                                         const struct stored_frame *before)
{
    const char *name = pprof_kept_text(reader, source->name_text);
    const char *symbol = pprof_kept_text(reader, source->symbol_text);
    struct stored_frame frame = {.symbol = symbol ? symbol : name,
                                 .name = symbol && name != symbol ? name : NULL,
                                 .place.file = source_path(reader, source->file_text)};
    if (frame.place.file && source->declared_line > 0)
        frame.declaration = (struct source_line){frame.place.file, source->declared_line};
    else if (frame.place.file && before && before->symbol == frame.symbol)
        frame.declaration = before->declaration;
    return frame;
}

/* The last line is of the function that the others were inlined into. */
static const struct stored_frames *read_frames(struct pprof_reader *reader,
                                               const Pprof__Location *source)
{
    struct stored_frame frames[MAX_INLINE_DEPTH + 1];
    size_t count = 0;
    if (source->n_lines > G_N_ELEMENTS(frames))
        reader->damage = "a location with more than 256 inlined functions";
    for (size_t i = 0; i < source->n_lines && !reader->damage; i++) {
        const Pprof__Line *line = source->lines[i];
        const struct stored_frame *function =
            pprof_referred_to(reader, &reader->functions, line->function_id)->item;
        if (!function || !function->symbol)
            continue;
        bool has_line = function->place.file && line->line > 0;
        frames[count] = *function;
        frames[count++].place = has_line ? (struct source_line){function->place.file, line->line}
                                         : (struct source_line){0};
    }
    return count ? profile_stored_frames(reader->profile, frames, count) : NULL;
}

static struct location *location_for(struct pprof_reader *reader, const Pprof__Location *source,
                                     const struct stored_frames *stored)
{
    static const struct by_id NO_MAPPING;
    struct profile *profile = reader->profile;
    const struct by_id *mapping =
        source->mapping_id ? pprof_referred_to(reader, &reader->mappings, source->mapping_id)
                           : &NO_MAPPING;
    if (stored && !mapping->item && !stored_has_lines(stored))
        return profile_location(profile, NULL, source->address, stored_holder(stored)->symbol);
    if (stored && (!mapping->item || !source->address))
        return profile_described_location(profile, mapping->item, source->address, stored);
    return profile_location(profile, mapping->item, source->address + mapping->shift, NULL);
}

static void read_location(struct pprof_reader *reader, const Pprof__Location *source)
{
    const struct stored_frames *stored = read_frames(reader, source);
    struct location *location = location_for(reader, source, stored);
    if (stored && !stored_has_lines(location->stored))
        location->stored = stored;
    pprof_with_id(&reader->locations, source->id)->item = location;
}

void pprof_read_locations(struct pprof_reader *reader)
{
    const Pprof__Profile *file = reader->file;
    for (size_t i = 0; i < file->n_mappings; i++)
        read_mapping(reader, file->mappings[i]);
    g_autofree struct stored_frame *functions = g_new(struct stored_frame, file->n_functions);
    for (size_t i = 0; i < file->n_functions; i++) {
        functions[i] = read_function(reader, file->functions[i], i ? &functions[i - 1] : NULL);
        pprof_with_id(&reader->functions, file->functions[i]->id)->item = &functions[i];
    }
    for (size_t i = 0; i < file->n_locations; i++)
        read_location(reader, file->locations[i]);
}
