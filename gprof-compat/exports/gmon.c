/* One binary's gmon.out, by the runtime's rules: time outside it goes to its innermost frame, and
 * the entry point stands for whatever has no frame in it. */
#include "exports/exports.h"

#include "model/gmon_format.h"
#include "support/messages.h"
#include "symbols/uncounted.h"
#include "writers/writers.h"

/* 0 for a location in another module. */
static uint64_t address_within(struct modules *modules, const struct binary *binary,
                               const struct location *location)
{
    bool within = modules_binary(modules, location->key.mapping) == binary;
    return within ? modules_address(modules, location) : 0;
}

/* 0 if no frame is in the binary. The frame of a tail call may be a function's first byte. */
static uint64_t place_of_sample(struct modules *modules, struct binary *binary,
                                const struct stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        uint64_t address = address_within(modules, binary, stack->frames[i]);
        const struct function *function = address ? binary_function_at(binary, address) : NULL;
        if (function)
            return i == 0 || address == function->start ? address : gmon_place_of_call(address);
    }
    return 0;
}

static uint64_t outside_caller(const struct binary *binary, bool is_library)
{
    const asection *init = bfd_get_section_by_name(binary->file, ".init");
    const asection *first = binary->file->sections;
    while (first && !(first->flags & SEC_CODE))
        first = first->next;
    uint64_t entry = !is_library ? bfd_get_start_address(binary->file) : init ? init->vma : 0;
    return gmon_outside_caller(entry, first ? first->vma : 0);
}

/* From and to an address within the call. */
static uint64_t inside_caller(struct binary *binary, uint64_t address)
{
    const struct function *next = binary_function_at(binary, address + 1);
    return gmon_caller(address + 1, !next || next->start == address + 1) - 1;
}

GString *export_gmon(struct symbolizer *symbolizer,
                     G_GNUC_UNUSED const struct export_options *options)
{
    const struct profile *full = symbolizer->profile;
    if (full->kind == PROFILE_GMON)
        return write_gmon(full);
    struct modules *modules = symbolizer->modules;
    const struct mapping *program = modules_program(modules);
    struct binary *binary = modules_binary(modules, program);
    if (!binary)
        fatal("the profile's executable is missing or was rebuilt; give it with --exe");
    warn_of_unknown_calls(symbolizer, binary);
    bool is_library = !program->weight_as_program;
    uint64_t outside = outside_caller(binary, is_library);

    struct profile *gmon = profile_new_gmon(binary->layout, full);
    TALLY_EACH(stack, &full->samples) {
        uint64_t address = place_of_sample(modules, binary, stack);
        if (address || !is_library)
            profile_add_sample_at(gmon, address ? address : outside,
                                  tally_amount(&full->samples, stack));
    }
    TALLY_EACH(call, &full->calls) {
        uint64_t callee = address_within(modules, binary, call->frames[CALLEE]);
        uint64_t caller = address_within(modules, binary, call->frames[CALLER]);
        if (callee)
            profile_add_call_at(gmon, caller ? inside_caller(binary, caller) : outside - 1, callee,
                                tally_amount(&full->calls, call));
    }
    GString *contents = write_gmon(gmon);
    profile_free(gmon);
    return contents;
}
