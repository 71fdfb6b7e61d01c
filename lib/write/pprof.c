/* The repeated fields of a message may come in any order. So each string and sample is written as
 * it comes, and only the locations are collected. */
#include "pprof.h"

#include "gzip.h"
#include "lost_file.h"
#include "os/kernel.h"
#include "os/text.h"
#include "pprof_mappings.h"
#include "process_labels.h"
#include "protobuf.h"
#include "record/limit.h"
#include "region_text.h"
#include "run.h"
#include "scratch.h"
#include "settings/events.h"
#include "snapshot/module_exports.h"
#include "snapshot/summary_text.h"
#include "utf8.h"

#include <string.h>

/* Field numbers of profile.proto. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_COMMENT,
    PROFILE_DEFAULT_SAMPLE_TYPE,
};
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };

/* Static, like the buffers below: this may run on a small signal stack. */
static struct {
    struct sink *out;
    const struct snapshot *snapshot;
    struct arena *arena;
    struct pair_table locations; /* (address, 0): ID */
    struct pair_table strings;   /* (whether it is a path, label): index in the string table */
    uint64_t string_count, location_count;
    const struct ledger_set *set; /* the one being written */
    const struct ledger *labelled_ledger;
    struct sink labels; /* of that ledger */
    const struct sink *process_labels;
    uint64_t thread_id_key, thread_name_key, region_key, region_path_key;
} writer;

static char text_buffer[REGION_TEXT_SIZE];

static uint64_t put_string(const char *string)
{
    utf8_put_field(writer.out, PROFILE_STRING, string);
    return writer.string_count++;
}

/* The name, if there is one, gets a function with the location's ID. */
static void put_location_fields(uint64_t id, uint64_t mapping, uint64_t address, const char *name)
{
    uint8_t buffer[5 * PROTOBUF_NUMBER_FIELD_SIZE];
    struct sink location = PROTOBUF_MESSAGE_IN(buffer);
    protobuf_put_number(&location, LOCATION_ID, id);
    protobuf_put_number(&location, LOCATION_MAPPING, mapping);
    protobuf_put_number(&location, LOCATION_ADDRESS, address);
    if (name) {
        uint64_t string = put_string(name);
        PROTOBUF_PUT_NUMBERS(writer.out, PROFILE_FUNCTION, id, string, string);
        PROTOBUF_PUT_NUMBERS(&location, LOCATION_LINE, id);
    }
    protobuf_put_message(writer.out, PROFILE_LOCATION, &location);
}

/* A location that stands for no code, in a function of this name. */
static void put_marker(uint64_t id, const char *marker)
{
    put_location_fields(id, 0, 0, marker);
}

static void put_location(uint64_t id, uint64_t address)
{
    uintptr_t link_address = 0;
    const struct module *module = module_of(address, &link_address);
    if (module)
        put_location_fields(id, pprof_mapping_of(module, link_address),
                            (uintptr_t)(module->first_bias + link_address),
                            module_export_at(module, link_address));
    else if (address == STACK_TRUNCATED)
        put_marker(id, "[truncated]");
    else if (address == STACK_OMITTED)
        put_marker(id, "[omitted]");
    else if (address == STACK_GUESSED)
        put_marker(id, "[guessed]");
    else if (address == ADDRESS_OTHER)
        put_marker(id, OTHER_NAME);
    else
        put_location_fields(id, pprof_mapping_of(NULL, 0), address, NULL);
}

static uint64_t location_of(uint64_t address)
{
    /* It may be an arc's end, from which put_arcs has taken one. */
    if (address == ADDRESS_OTHER - 1)
        address = ADDRESS_OTHER;
    struct pair_entry *known = pair_table_get(&writer.locations, writer.arena, address, 0);
    if (known && known->count)
        return known->count;
    uint64_t id = ++writer.location_count;
    /* Without memory to remember it, a location is written at once, and again under a new ID. */
    if (known)
        known->count = id;
    else
        put_location(id, address);
    return id;
}

/* A location has a name only if its module has no file, so the modules must be found first. */
static void put_locations_and_mappings(void)
{
    FOR_EACH_PAIR(location, &writer.locations) {
        if (location->count)
            module_of(location->first, &(uintptr_t){0});
    }
    module_files_find(lost_file_copy);
    FOR_EACH_PAIR(location, &writer.locations) {
        if (location->count)
            put_location(location->count, location->first);
    }
    pprof_put_mappings(writer.out, PROFILE_MAPPING, put_string);
}

static void put_sample(const uint64_t *frames, size_t depth, uint64_t weight, uint64_t calls)
{
    static uint8_t list_buffer[(STACK_MAX_FRAMES + 1) * PROTOBUF_NUMBER_FIELD_SIZE];
    static uint8_t sample_buffer[2 * sizeof list_buffer];
    struct sink sample = PROTOBUF_MESSAGE_IN(sample_buffer);

    struct sink list = PROTOBUF_MESSAGE_IN(list_buffer);
    for (size_t i = 0; i < depth; i++)
        protobuf_put_varint(&list, location_of(frames[i]));
    protobuf_put_message(&sample, SAMPLE_LOCATIONS, &list);

    list.used = 0;
    protobuf_put_varint(&list, weight);
    protobuf_put_varint(&list, calls);
    protobuf_put_message(&sample, SAMPLE_VALUES, &list);

    sink_put(&sample, writer.labels.bytes, writer.labels.used);
    protobuf_put_message(writer.out, PROFILE_SAMPLE, &sample);
}

static const char *region_path(const struct label *innermost)
{
    struct text path = TEXT_IN(text_buffer);
    add_region_path(&path, innermost);
    return text_buffer;
}

enum label_text { LABEL_NAME, LABEL_PATH };

static uint64_t string_of(const struct label *label, enum label_text text)
{
    struct pair_entry *known =
        pair_table_get(&writer.strings, writer.arena, text, (uintptr_t)label);
    if (known && known->count)
        return known->count;
    uint64_t index = put_string(text == LABEL_PATH ? region_path(label) : label->name);
    if (known)
        known->count = index;
    return index;
}

static void use_labels_of(const struct ledger *ledger)
{
    static uint8_t buffer[(PROCESS_LABEL_COUNT + 4) * 3 * PROTOBUF_NUMBER_FIELD_SIZE];
    if (ledger == writer.labelled_ledger)
        return;
    writer.labelled_ledger = ledger;
    struct thread_labels thread = snapshot_thread_of(writer.snapshot, writer.set, ledger);
    struct sink *labels = &writer.labels;
    *labels = PROTOBUF_MESSAGE_IN(buffer);
    sink_put(labels, writer.process_labels->bytes, writer.process_labels->used);
    if (thread.id)
        PROTOBUF_PUT_NUMBERS(labels, SAMPLE_LABEL, writer.thread_id_key, 0, thread.id);
    if (thread.name)
        PROTOBUF_PUT_NUMBERS(labels, SAMPLE_LABEL, writer.thread_name_key,
                             string_of(thread.name, LABEL_NAME));
    if (!ledger->region)
        return;
    PROTOBUF_PUT_NUMBERS(labels, SAMPLE_LABEL, writer.region_key,
                         string_of(ledger->region, LABEL_NAME));
    PROTOBUF_PUT_NUMBERS(labels, SAMPLE_LABEL, writer.region_path_key,
                         string_of(ledger->region, LABEL_PATH));
}

static void put_stack(void *unused, const struct stack_sample *sample)
{
    (void)unused;
    use_labels_of(sample->ledger);
    put_sample(sample->frames, sample->depth, sample->weight, 0);
}

static void put_arcs(const struct ledger *ledger)
{
    FOR_EACH_PAIR(entry, &ledger->tables[LEDGER_ARCS]) {
        struct arc arc = snapshot_arc(entry);
        if (!arc.calls)
            continue;
        use_labels_of(ledger);
        put_sample((const uint64_t[]){arc.callee - 1, arc.caller - 1}, 2, 0, arc.calls);
    }
}

static void put_durations(const struct ledger *ledger)
{
    struct text comment = TEXT_IN(text_buffer);
    if (describe_durations(&comment, ledger,
                           snapshot_thread_of(writer.snapshot, writer.set, ledger)))
        protobuf_put_number(writer.out, PROFILE_COMMENT, put_string(text_buffer));
}

static void put_ledger_set(const struct ledger_set *set)
{
    writer.set = set;
    stacks_visit(&set->stacks, put_stack, NULL);
    FOR_EACH_LEDGER_IN(ledger, set) {
        put_arcs(ledger);
        put_durations(ledger);
    }
}

static void put_comment(void *unused, const char *name, const char *value)
{
    (void)unused;
    struct text line = TEXT_IN(text_buffer);
    text_add(&line, name);
    text_add(&line, ": ");
    text_add(&line, value);
    protobuf_put_number(writer.out, PROFILE_COMMENT, put_string(text_buffer));
}

static void put_head(void)
{
    struct sink *out = writer.out;
    put_string("");
    uint64_t event = put_string(event_names[sampled_event]);
    uint64_t calls = put_string("calls"), count = put_string("count");
    uint64_t unit = sampled_event == EVENT_CPU ? put_string("nanoseconds") : count;
    PROTOBUF_PUT_NUMBERS(out, PROFILE_SAMPLE_TYPE, event, unit);
    PROTOBUF_PUT_NUMBERS(out, PROFILE_SAMPLE_TYPE, calls, count);
    protobuf_put_number(out, PROFILE_DEFAULT_SAMPLE_TYPE, event);
    PROTOBUF_PUT_NUMBERS(out, PROFILE_PERIOD_TYPE, event, unit);
    protobuf_put_number(out, PROFILE_PERIOD, nominal_period());
    uint64_t began =
        writer.snapshot->window_began ? writer.snapshot->window_began : run.process_began;
    protobuf_put_number(out, PROFILE_TIME, began);
    protobuf_put_number(out, PROFILE_DURATION, kernel_clock(CLOCK_REALTIME) - began);

    writer.process_labels = process_labels(SAMPLE_LABEL, put_string);
    writer.thread_id_key = put_string("thread_id");
    writer.thread_name_key = put_string("thread_name");
    writer.region_key = put_string("region");
    writer.region_path_key = put_string("region_path");
}

void pprof_write(struct sink *out, const struct snapshot *snapshot, const char *gmon_path)
{
    memset(&writer, 0, sizeof writer);
    writer.out = gzip_begin(out);
    writer.snapshot = snapshot;
    writer.arena = scratch_emptied();
    pprof_mappings_begin();
    put_head();
    FOR_EACH_LEDGER_SET(set, snapshot)
        put_ledger_set(set);
    put_locations_and_mappings();
    if (gmon_path)
        put_comment(NULL, "file", gmon_path);
    summary_describe(&snapshot->summary, put_comment, NULL);
    summary_describe_uncounted(put_comment, NULL);
    gzip_end();
    scratch_emptied();
}
