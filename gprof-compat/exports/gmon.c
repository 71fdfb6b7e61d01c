/* One binary's gmon.out, by the runtime's rules: time outside it goes to its innermost frame, and
 * the entry point stands for whatever has no frame in it. */
#include "exports/exports.h"

#include "support/messages.h"
#include "writers/writers.h"

/* 0 for a location in another module. */
static uint64_t address_within(struct modules *modules, const struct binary *binary,
                               const struct location *location)
{
    bool within = modules_binary(modules, location->key.mapping) == binary;
    return within ? modules_address(modules, location) : 0;
}

/* A library has no entry point, and gprof drops an arc whose caller has no symbol. */
static uint64_t outside_caller(const struct binary *binary)
{
    uint64_t entry = bfd_get_start_address(binary->file);
    if (code_section_at(binary->file, entry))
        return entry;
    const asection *first = binary->file->sections;
    while (first && !(first->flags & SEC_CODE))
        first = first->next;
    return first ? first->vma : 0;
}

GString *export_gmon(struct symbolizer *symbolizer,
                     G_GNUC_UNUSED const struct export_options *options)
{
    const struct profile *full = symbolizer->profile;
    if (full->kind == PROFILE_GMON)
        return write_gmon(full);
    struct modules *modules = symbolizer->modules;
    const struct mapping *program = modules_program(modules);
    const struct binary *binary = modules_binary(modules, program);
    if (!binary)
        fatal("the profile's executable is missing or was rebuilt; give it with --exe");
    bool is_library = !program->weight_as_program;
    uint64_t outside = outside_caller(binary);

    struct profile *gmon = profile_new_gmon(binary->layout, full);
    TALLY_EACH(stack, &full->samples) {
        uint64_t address = 0;
        for (size_t i = 0; i < stack->depth && !address; i++)
            address = address_within(modules, binary, stack->frames[i]);
        if (address || !is_library)
            profile_add_sample_at(gmon, address ? address : outside,
                                  tally_amount(&full->samples, stack));
    }
    TALLY_EACH(call, &full->calls) {
        uint64_t callee = address_within(modules, binary, call->frames[CALLEE]);
        uint64_t caller = address_within(modules, binary, call->frames[CALLER]);
        if (callee)
            profile_add_call_at(gmon, caller ? caller : outside - 1, callee,
                                tally_amount(&full->calls, call));
    }
    GString *contents = write_gmon(gmon);
    profile_free(gmon);
    return contents;
}
