/* Calls that arrive by an ordinary C call: from -finstrument-functions, or gmon2_count_call. */
#include "gmon2.h"
#include "hook.h"
#include "os/message.h"
#include "process/thread_state.h"
#include "trace/next_tracer.h"

/* The table holds return addresses, so it gets one that lies past the function's start. */
static void count_call(uintptr_t caller, uintptr_t function)
{
    struct pair_entry *arc = pair_index_find(this_thread_arcs, caller, function + 1);
    if (arc) {
        arch_increment(&arc->count);
    } else if (hook_thread_records()) {
        hook_count_call(caller, function + 1);
        hook_report_call(caller, function);
    }
}

EXPORTED void gmon2_count_call(uintptr_t caller, uintptr_t callee)
{
    if (hook_gate_is_open())
        count_call(caller, callee);
}

/* The first call along an arc misses in the -pg hook, just before it arrives here. */
static void warn_if_counted_twice(const struct shadow_entry *entry)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    /* A hook clears the lowest bit where it marks an instruction set. No two calls are so near. */
    bool from_same_site = entry->call_site - last_missed_arc.caller <= 1;
    bool came_by_hook = from_same_site && !entry->is_inlined &&
                        last_missed_arc.callee > entry->function &&
                        last_missed_arc.callee < entry->place;
    if (came_by_hook && !atomic_flag_test_and_set(&warned))
        SAY("code that was compiled with both -pg and -finstrument-functions has its calls counted "
            "twice; compile each file with one of the two");
}

INTERPOSER void __cyg_profile_func_enter(void *function, void *call_site)
{
    if (next_tracer_enter)
        next_tracer_enter(function, call_site);
    /* Before TLS: a static program runs its IFUNC resolvers without any. */
    if (!runtime_is_present())
        return;
    if (!this_thread() && hook_gate_is_open())
        hook_thread_records();
    struct shadow_entry entry = {
        .function = (uintptr_t)function,
        .call_site = (uintptr_t)call_site,
        .place = RETURN_ADDRESS,
        .frame = FRAME_ADDRESS,
        .caller = (uintptr_t)call_site,
    };
    if (this_thread())
        shadow_stack_enter(&this_thread()->trace.shadow_stack, &entry);
    if (!hook_gate_is_open())
        return;
    warn_if_counted_twice(&entry);
    count_call(entry.caller, entry.function);
}

INTERPOSER void __cyg_profile_func_exit(void *function, void *call_site)
{
    if (runtime_is_present() && this_thread()) {
        uintptr_t caller = shadow_stack_leave(&this_thread()->trace.shadow_stack,
                                              (uintptr_t)function, (uintptr_t)call_site);
        if (has_listener(TRACE_FUNCTION_EXIT) && records_this_thread())
            callbacks_run(TRACE_FUNCTION_EXIT, caller, (uintptr_t)function);
    }
    if (next_tracer_exit)
        next_tracer_exit(function, call_site);
}
