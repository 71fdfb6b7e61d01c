#include "gmon_module.h"

#include "os/kernel.h"
#include "settings/events.h"

enum { CLASSIC_RATE = 100 };

struct gmon_format gmon_format_of(const struct module *module)
{
#define FORMAT(setting, event, name, events_per_count)                                             \
    [setting] = {.unit = (name), .rate = 1, .weight_per_count = (events_per_count)},
    static const struct gmon_format of_events[] = {GMON_EVENT_UNITS(FORMAT)};
    struct gmon_format format = of_events[sampled_event];
    if (sampled_event == EVENT_CPU) {
        format.unit = GMON_TIME_UNIT;
        format.rate = settings.classic ? CLASSIC_RATE : settings.rate;
        format.weight_per_count = NANOSECONDS_PER_SECOND / format.rate;
    }
    format.code_start = module->code_start;
    format.code_end = module->code_end;
    format.classic = settings.classic;
    return format;
}

static void add_charges(struct gmon_encoder *encoder, const struct ledger *ledger,
                        const struct module *module)
{
    FOR_EACH_PAIR(charge, &ledger->tables[LEDGER_CHARGES]) {
        uint64_t weight = pair_unsettled(charge);
        uintptr_t address;
        if (!weight || module_of(charge->first, &address) != module)
            continue;
        if (module != &executable_module ||
            (charge->first >= module->timed_start && charge->first < module->timed_end))
            gmon_add_weight(encoder, address, weight);
    }
}

static void add_arcs(struct gmon_encoder *encoder, const struct ledger *ledger,
                     const struct module *module, bool is_only_ledger)
{
    FOR_EACH_PAIR(entry, &ledger->tables[LEDGER_ARCS]) {
        struct arc arc = snapshot_arc(entry);
        uint64_t calls = arc.calls;
        uintptr_t caller, callee;
        if (!calls || module_of(arc.callee, &callee) != module)
            continue;
        /* gprof drops an arc, count and all, if it has no symbol for the caller. */
        if (module_of(arc.caller - 1, &caller) != module) {
            gmon_add_arc(encoder, gmon_outside_caller(module->entry, module->code_start), callee,
                         calls);
            continue;
        }
        caller = gmon_caller(caller + 1, module_function_may_start_at(module, arc.caller));
        if (is_only_ledger)
            gmon_write_arc(encoder, caller, callee, calls);
        else
            gmon_add_arc(encoder, caller, callee, calls);
    }
}

static void add_basic_blocks(struct gmon_encoder *encoder, const struct ledger *ledger,
                             const struct module *module)
{
    FOR_EACH_PAIR(block, &ledger->tables[LEDGER_BLOCKS]) {
        uint64_t runs = pair_unsettled(block);
        uintptr_t address;
        if (runs && module_of(block->first, &address) == module)
            gmon_add_basic_block(encoder, address, runs);
    }
}

void gmon_add_module(struct gmon_encoder *encoder, const struct snapshot *snapshot,
                     const struct module *module, int tag)
{
    FOR_EACH_LEDGER(ledger, snapshot) {
        if (tag == GMON_HISTOGRAM)
            add_charges(encoder, ledger, module);
        else if (tag == GMON_ARC)
            add_arcs(encoder, ledger, module, snapshot->ledgers_with_arcs == 1);
        else
            add_basic_blocks(encoder, ledger, module);
    }
}
