#include "pprof_mappings.h"

#include "os/file.h"
#include "os/text.h"
#include "run.h"

/* A mapping's ID is its module's number, with that of the segment above it. */
enum { SEGMENT_SHIFT = 24, GENERATED_CODE_ID = MOST_CODE_SEGMENTS << SEGMENT_SHIFT };

static enum { NOT_SOUGHT, ABSENT, FOUND } perf_map;
static char perf_map_path[sizeof "/tmp/perf-4294967295.map"];

void pprof_mappings_begin(void)
{
    perf_map = NOT_SOUGHT;
}

static bool find_perf_map_of(pid_t process)
{
    struct text path = TEXT_IN(perf_map_path);
    text_add(&path, "/tmp/perf-");
    text_add_number(&path, process);
    text_add(&path, ".map");
    struct file_status status;
    return file_status_at(perf_map_path, &status) == 0;
}

/* A forked child has its parent's code, and may have no map of its own. */
static bool has_perf_map(void)
{
    if (perf_map == NOT_SOUGHT) {
        bool is_found =
            find_perf_map_of(run.self.pid) || (run.is_child && find_perf_map_of(run.parent.pid));
        perf_map = is_found ? FOUND : ABSENT;
    }
    return perf_map == FOUND;
}

static uint64_t id_of(const struct module *module, size_t segment)
{
    return module->number | segment << SEGMENT_SHIFT;
}

uint64_t pprof_mapping_of(const struct module *module, uintptr_t address)
{
    if (!module)
        return has_perf_map() ? GENERATED_CODE_ID : 0;
    size_t segment = 0;
    while (segment + 1 < module->segment_count && address >= module->segments[segment + 1].start)
        segment++;
    return id_of(module, segment);
}

void pprof_put_mappings(struct sink *out, unsigned field, string_writer *put_string)
{
    for (const struct module *module = &executable_module; module; module = module->next) {
        uint64_t path = put_string(module->present_path), build_id = put_string(module->build_id);
        for (size_t i = 0; i < module->segment_count; i++) {
            const struct code_segment *segment = &module->segments[i];
            PROTOBUF_PUT_NUMBERS(out, field, id_of(module, i), module->first_bias + segment->start,
                                 module->first_bias + segment->end, segment->file_offset, path,
                                 build_id);
        }
    }
    if (perf_map == FOUND) {
        uint64_t path = put_string(perf_map_path);
        PROTOBUF_PUT_NUMBERS(out, field, GENERATED_CODE_ID, 0, INT64_MAX, 0, path);
    }
}
