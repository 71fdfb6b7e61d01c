/* A message is the concatenation of its fields, so the profile is packed an item at a time. */
#include "writers/writers.h"

#include <inttypes.h>
#include <zlib.h>

#include "model/summary.h"
#include "model/timings.h"
#include "model/uncounted.h"
#include "profile.pb-c.h"
#include "support/messages.h"
#include "support/text.h"

enum { GZIP_FRAMING = 16, DEFLATE_MEMORY_LEVEL = 8, MAX_LABELS = 8 };

struct writer {
    const struct profile *profile;
    GString *out;
    struct catalog strings, functions;
    uint64_t function_count;
};

static void put(struct writer *writer, const Pprof__Profile *part)
{
    size_t at = writer->out->len;
    g_string_set_size(writer->out, at + pprof__profile__get_packed_size(part));
    pprof__profile__pack(part, (uint8_t *)writer->out->str + at);
}

#define PUT_ITEM(writer, field, item)                                                              \
    do {                                                                                           \
        __typeof__(item) items[] = {item};                                                         \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        part.field = items;                                                                        \
        part.n_##field = 1;                                                                        \
        put(writer, &part);                                                                        \
    } while (0)

static int64_t text(struct writer *writer, const char *string)
{
    size_t size = strlen(string) + 1;
    return catalog_index(catalog_intern(&writer->strings, string, size, size));
}

static void put_header(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    Pprof__ValueType sampled = PPROF__VALUE_TYPE__INIT, calls = PPROF__VALUE_TYPE__INIT;
    sampled.type_text = text(writer, profile->event ? profile->event : "cpu");
    sampled.unit_text = text(writer, profile->event ? "count" : "nanoseconds");
    calls.type_text = text(writer, "calls");
    calls.unit_text = text(writer, "count");
    PUT_ITEM(writer, sample_types, &sampled);
    PUT_ITEM(writer, sample_types, &calls);
    if (profile->has_waits) {
        Pprof__ValueType wall = sampled;
        wall.type_text = text(writer, "wall");
        PUT_ITEM(writer, sample_types, &wall);
    }

    Pprof__Profile header = PPROF__PROFILE__INIT;
    header.default_sample_type_text = sampled.type_text;
    header.period_type = &sampled;
    header.period = profile->period;
    header.started_ns = profile->started_ns;
    header.duration_ns = profile->duration_ns;
    g_autoptr(GPtrArray) lines = summary_lines(profile->summary);
    CATALOG_EACH(const struct process, process, &profile->processes) {
        if (process->summed_time || process->summed_calls || process->summed_waiting)
            g_ptr_array_add(lines, process_as_comment(process));
    }
    uncounted_add_comments(profile, lines);
    CATALOG_EACH(const struct region_runs, runs, &profile->timings) {
        g_ptr_array_add(lines, region_runs_as_comment(runs));
    }
    g_autoptr(GArray) comments = g_array_new(FALSE, FALSE, sizeof(int64_t));
    ARRAY_EACH(const char, line, lines) {
        g_array_append_vals(comments, &(int64_t){text(writer, line)}, 1);
    }
    header.comments_text = (int64_t *)comments->data;
    header.n_comments_text = comments->len;
    put(writer, &header);
}

static uint64_t id_of(const void *value)
{
    return value ? catalog_index(value) + 1 : 0;
}

static void put_mapping(struct writer *writer, const struct mapping *mapping, bool has_lines)
{
    Pprof__Mapping item = PPROF__MAPPING__INIT;
    item.has_functions = item.has_files = item.has_lines = item.has_inlined_frames = has_lines;
    item.id = id_of(mapping);
    item.start = mapping->start;
    item.limit = mapping->limit;
    item.file_offset = mapping->key.file_offset;
    item.path_text = text(writer, mapping->path);
    item.build_id_text = text(writer, mapping->key.build_id);
    PUT_ITEM(writer, mappings, &item);
}

/* The executable comes first. pprof looks for the binary of a mapping that has no lines. */
static void put_mappings(struct writer *writer)
{
    const struct profile *profile = writer->profile;
    bool *has_lines = g_new0(bool, profile->mappings.values->len + 1);
    CATALOG_EACH(const struct location, location, &profile->locations) {
        has_lines[id_of(location->key.mapping)] |= stored_has_lines(location->stored);
    }
    const struct mapping *program = profile_program(profile);
    if (program)
        put_mapping(writer, program, has_lines[id_of(program)]);
    CATALOG_EACH(const struct mapping, mapping, &profile->mappings) {
        if (mapping != program)
            put_mapping(writer, mapping, has_lines[id_of(mapping)]);
    }
    g_free(has_lines);
}

static uint64_t put_function(struct writer *writer, const struct stored_frame *frame,
                             struct source_line start)
{
    Pprof__Function item = PPROF__FUNCTION__INIT;
    item.id = ++writer->function_count;
    item.symbol_text = text(writer, frame->symbol);
    item.name_text = frame->name ? text(writer, frame->name) : item.symbol_text;
    item.file_text = start.file ? text(writer, start.file) : 0;
    item.declared_line = (int64_t)start.line;
    PUT_ITEM(writer, functions, &item);
    return item.id;
}

/* In pprof a line has its function's file. So a function that has lines outside the file of its
 * declaration is written again for each other file, right after a copy that has the declaration. */
static uint64_t function_id(struct writer *writer, struct stored_frame frame)
{
    const char *file = frame.place.file ? frame.place.file : frame.declaration.file;
    frame.place = (struct source_line){file, 0};
    struct {
        struct stored_frame key;
        uint64_t id;
    } *known = catalog_intern(&writer->functions, &frame, sizeof frame, sizeof *known);
    if (known->id)
        return known->id;
    known->id = put_function(writer, &frame, frame.declaration);
    if (file != frame.declaration.file)
        known->id = put_function(writer, &frame, frame.place);
    return known->id;
}

static void put_location(struct writer *writer, const struct location *location)
{
    const struct stored_frame marker = {.symbol = location->key.marker};
    const struct stored_frame *frames = location->stored ? location->stored->frames : &marker;
    Pprof__Line lines[MAX_INLINE_DEPTH + 1], *pointers[G_N_ELEMENTS(lines)];
    Pprof__Location item = PPROF__LOCATION__INIT;
    item.id = id_of(location);
    item.mapping_id = id_of(location->key.mapping);
    item.address = location->key.address;
    item.lines = pointers;
    item.n_lines = location->stored ? location->stored->count : marker.symbol != NULL;
    for (size_t i = 0; i < item.n_lines; i++) {
        pprof__line__init(pointers[i] = &lines[i]);
        lines[i].function_id = function_id(writer, frames[i]);
        lines[i].line = (int64_t)frames[i].place.line;
    }
    PUT_ITEM(writer, locations, &item);
}

/* The caller frees its data. */
static ProtobufCBinaryData as_bytes(const ProtobufCMessage *message)
{
    uint8_t *data = g_malloc(protobuf_c_message_get_packed_size(message));
    return (ProtobufCBinaryData){protobuf_c_message_pack(message, data), data};
}

struct label_list {
    ProtobufCBinaryData items[MAX_LABELS];
    size_t count;
};

static void add_label(struct writer *writer, struct label_list *list, const char *key,
                      const char *string, int64_t number)
{
    if (!string && !number)
        return;
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key_text = text(writer, key);
    label.value_text = string ? text(writer, string) : 0;
    label.number = number;
    list->items[list->count++] = as_bytes(&label.base);
}

static void add_process_labels(struct writer *writer, struct label_list *list,
                               const struct process *process)
{
    add_label(writer, list, "pid", NULL, process->key.pid);
    add_label(writer, list, "command", process->key.command, 0);
    if (process->key.rank != NO_RANK) {
        g_autofree char *rank = g_strdup_printf("%" PRId64, process->key.rank);
        add_label(writer, list, "rank", rank, 0);
    }
}

static void put_sample(struct writer *writer, const struct stack *stack, int64_t sampled,
                       int64_t calls, int64_t waited)
{
    struct label_list labels = {.count = 0};
    if (stack->labels->process)
        add_process_labels(writer, &labels, stack->labels->process);
    add_label(writer, &labels, "thread_id", NULL, stack->labels->thread_id);
    add_label(writer, &labels, "thread_name", stack->labels->thread_name, 0);
    add_label(writer, &labels, "region", stack->labels->region, 0);
    add_label(writer, &labels, "region_path", stack->labels->region_path, 0);
    add_label(writer, &labels, "wait", stack->labels->wait, 0);
    uint64_t ids[MAX_STACK_DEPTH];
    for (size_t i = 0; i < stack->depth; i++)
        ids[i] = id_of(stack->frames[i]);
    int64_t values[] = {sampled, calls, sampled + waited};

    Pprof__Sample item = PPROF__SAMPLE__INIT;
    item.location_ids = ids;
    item.n_location_ids = stack->depth;
    item.values = values;
    item.n_values = G_N_ELEMENTS(values) - !writer->profile->has_waits;
    item.labels = labels.items;
    item.n_labels = labels.count;
    ProtobufCBinaryData bytes = as_bytes(&item.base);
    PUT_ITEM(writer, samples, bytes);
    g_free(bytes.data);
    for (size_t i = 0; i < labels.count; i++)
        g_free(labels.items[i].data);
}

static GString *gzip(const GString *plain)
{
    z_stream stream = {.next_in = (Bytef *)plain->str, .avail_in = plain->len};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_FRAMING,
                     DEFLATE_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        fatal("out of memory");
    GString *packed = g_string_set_size(g_string_new(NULL), deflateBound(&stream, plain->len));
    stream.next_out = (Bytef *)packed->str;
    stream.avail_out = packed->len;
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    return g_string_truncate(packed, stream.total_out);
}

GString *write_pprof(const struct profile *profile)
{
    struct writer writer = {profile, .out = g_string_new(NULL)};
    catalog_init(&writer.strings);
    catalog_init(&writer.functions);
    text(&writer, "");
    put_header(&writer);
    put_mappings(&writer);
    CATALOG_EACH(const struct location, location, &profile->locations) {
        put_location(&writer, location);
    }
    TALLY_EACH(stack, &profile->samples) {
        put_sample(&writer, stack, tally_amount(&profile->samples, stack), 0, 0);
    }
    TALLY_EACH(wait, &profile->waits) {
        put_sample(&writer, wait, 0, 0, tally_amount(&profile->waits, wait));
    }
    TALLY_EACH(call, &profile->calls) {
        put_sample(&writer, call, 0, tally_amount(&profile->calls, call), 0);
    }
    CATALOG_EACH(char, string, &writer.strings) {
        g_autofree char *valid = text_escape_bytes(string);
        PUT_ITEM(&writer, strings, (char *)valid);
    }

    GString *packed = gzip(writer.out);
    g_string_free(writer.out, TRUE);
    catalog_clear(&writer.strings);
    catalog_clear(&writer.functions);
    return packed;
}
