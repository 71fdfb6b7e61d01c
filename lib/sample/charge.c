#include "charge.h"

#include "os/loader.h"
#include "registers.h"
#include "settings/settings.h"
#include "unwind/stub_origin.h"
#include "write/gmon_rules.h"

struct walk {
    struct recorder *recorder;
    struct charge_workspace *workspace;
    uint64_t weight;
    uintptr_t interrupted;
    bool seeks_caller; /* until a frame of the executable has been charged */
    uintptr_t libraries[MOST_LIBRARIES];
    size_t library_count;
    bool wants_stack;
};

static void count_charge(struct recorder *recorder, const struct ledger *ledger, uintptr_t address,
                         uint64_t weight)
{
    ledger_set_count(&recorder->ledgers, (struct ledger_key){ledger, LEDGER_CHARGES, address, 0},
                     weight);
}

static void charge(const struct walk *walk, uintptr_t address)
{
    struct charge_workspace *workspace = walk->workspace;
    workspace->charged[workspace->charged_count++] = address;
    count_charge(walk->recorder, walk->recorder->current, address, walk->weight);
}

static void add_last_stack(struct recorder *recorder, const struct charge_workspace *workspace,
                           uint64_t weight)
{
    recorder_add_stack(recorder,
                       (struct stack_sample){recorder->last_sampled, workspace->stack.frames,
                                             workspace->stack.depth, weight});
}

/* Any library may turn out to need a gmon file of its own. */
static void charge_library_once(struct walk *walk, uintptr_t address)
{
    uintptr_t library = library_base_at(address);
    for (size_t i = 0; i < walk->library_count; i++)
        if (walk->libraries[i] == library)
            return;
    if (library && walk->library_count < MOST_LIBRARIES) {
        walk->libraries[walk->library_count++] = library;
        charge(walk, address);
    }
}

static void seek_caller(struct walk *walk, uintptr_t address)
{
    uintptr_t charged = address == walk->interrupted ? address : gmon_place_of_call(address);
    if (!in_executable(address)) {
        charge_library_once(walk, charged);
    } else if (!unwind_in_executable_plt(address)) {
        charge(walk, charged);
        walk->seeks_caller = false;
    }
}

static bool visit_frame(void *closure, uintptr_t address)
{
    struct walk *walk = closure;
    /* The mark needs a callee: as the innermost frame it would get the time itself. */
    if (in_runtime(address) || (address == STACK_GUESSED && !walk->workspace->stack.depth))
        return true;
    if (walk->seeks_caller)
        seek_caller(walk, address);
    if (walk->wants_stack && !unwind_in_executable_plt(address))
        short_stack_add(&walk->workspace->stack, address);
    return walk->seeks_caller || walk->wants_stack;
}

static void record_sample(struct recorder *recorder, struct charge_workspace *workspace,
                          const void *signal_context, uint64_t weight, uint64_t in_kernel)
{
    struct walk walk = {
        .recorder = recorder,
        .workspace = workspace,
        .weight = settings.outside == OUTSIDE_CALLER ? weight : weight - in_kernel,
        .interrupted = address_behind_stub(arch_signal_pc(signal_context)),
        .seeks_caller = settings.outside == OUTSIDE_CALLER,
        .wants_stack = wants_details(),
    };
    struct short_stack *stack = &workspace->stack;
    recorder->last_sampled = recorder->current;
    workspace->charged_count = 0;
    short_stack_clear(stack, false);
    if (!walk.seeks_caller)
        charge(&walk, walk.interrupted);
    enum unwind_end end = unwind_any_depth(&workspace->unwinder, &workspace->far_end,
                                           signal_context, visit_frame, &walk);
    if (walk.seeks_caller)
        charge(&walk, executable_entry);
    if (!walk.wants_stack)
        return;
    if (end != UNWIND_OUTERMOST || !stack->depth)
        stack->frames[stack->depth++] = STACK_TRUNCATED;
    add_last_stack(recorder, workspace, weight);
}

enum cpu_use charge_sample(struct recorder *recorder, struct charge_workspace *workspace,
                           const void *signal_context, uint64_t weight, uint64_t in_kernel)
{
    uintptr_t pc = arch_signal_pc(signal_context);
    if (!records_this_thread())
        return CPU_OFF;
    if (in_runtime(address_behind_stub(pc)) || stub_counts_at(pc))
        return CPU_PROFILER;
    if (weight)
        record_sample(recorder, workspace, signal_context, weight, in_kernel);
    return in_executable(address_behind_stub(pc)) ? CPU_OWN_CODE : CPU_LIBRARIES;
}

void charge_again(struct charge_workspace *workspace, uint64_t weight)
{
    struct recorder *recorder = this_recorder;
    if (!recorder->last_sampled)
        return;
    for (size_t i = 0; i < workspace->charged_count; i++)
        count_charge(recorder, recorder->last_sampled, workspace->charged[i], weight);
    if (workspace->stack.depth)
        add_last_stack(recorder, workspace, weight);
}

enum cpu_use charge_address(struct recorder *recorder, uintptr_t address, uint64_t weight)
{
    bool is_own = in_executable(address);
    const uint64_t frames[] = {is_own ? address : executable_entry, STACK_TRUNCATED};
    if (is_own || settings.outside == OUTSIDE_CALLER)
        count_charge(recorder, recorder->current, frames[0], weight);
    if (wants_details())
        recorder_add_stack(
            recorder, (struct stack_sample){recorder->current, frames, LENGTH_OF(frames), weight});
    return is_own ? CPU_OWN_CODE : CPU_LIBRARIES;
}
