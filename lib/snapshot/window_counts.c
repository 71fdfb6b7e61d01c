#include "window_counts.h"

#include "os/kernel.h"
#include "record/limit.h"
#include "thread_name.h"

#include <string.h>

static struct window {
    struct ledger_set set;
    struct pair_table by_labels; /* for ledger_with_labels */
    struct pair_table threads;   /* (ID, 0): those that keep it */
    unsigned threads_without_id;
    uint64_t began;
    struct summary at_start;
} windows[MOST_WINDOWS];

/* As of the last gathering. */
static struct summary gathered;

#define FOR_EACH_OPEN_WINDOW(window)                                                               \
    for (struct window * (window) = windows; (window) < windows + MOST_WINDOWS; (window)++)        \
        if (window_is_open((window)-windows))

/* Of one thread. Each open window gets its share. */
struct gathering {
    struct recorder *recorder;
    bool has_ended, knows_name, lacks_memory;
    struct share {
        struct gathering *gathering;
        struct window *window;
        const struct ledger *from, *to; /* of the last entry */
        bool is_counted;                /* among the threads without ID */
    } shares[MOST_WINDOWS];
};

static bool keeps_id(struct share *share, pid_t thread_id)
{
    struct window *window = share->window;
    /* Threads that come and go need a limit. Those that are alive have their own. */
    if (pair_table_find(&window->threads, thread_id, 0) ||
        ((!share->gathering->has_ended || window->threads.size < MOST_ENDED_THREADS_WITH_ID) &&
         pair_table_get(&window->threads, &window->set.arena, thread_id, 0)))
        return true;
    window->threads_without_id += !share->is_counted;
    share->is_counted = true;
    return false;
}

static const struct ledger *ledger_in_window(void *closure, const struct ledger *from)
{
    struct share *share = closure;
    struct gathering *gathering = share->gathering;
    struct recorder *recorder = gathering->recorder;
    if (from == share->from)
        return share->to;
    /* Only once something moves, because reading another thread's name is slow. */
    if (!gathering->knows_name && !gathering->has_ended)
        refresh_thread_name(recorder);
    gathering->knows_name = true;
    pid_t thread_id = READ_SHARED(recorder->thread_id);
    struct thread_labels thread = {keeps_id(share, thread_id) ? thread_id : 0,
                                   READ_SHARED(recorder->thread_name)};
    struct window *window = share->window;
    share->from = from;
    return share->to = ledger_with_labels(&window->set, &window->by_labels, thread, from->region);
}

static uint64_t take_gain(struct gathering *gathering, const struct pair_entry *entry)
{
    struct recorder *recorder = gathering->recorder;
    uint64_t count = READ_SHARED(entry->count);
    if (!count)
        return 0;
    struct pair_entry *mark =
        pair_table_get(&recorder->gathered, &recorder->gathered_arena, (uintptr_t)entry, 0);
    gathering->lacks_memory |= !mark;
    uint64_t gain = mark ? count - mark->count : 0;
    if (mark)
        mark->count = count;
    return gain;
}

static void gather_entry(void *closure, const struct ledger *ledger, enum ledger_table table,
                         struct pair_entry *entry)
{
    struct gathering *gathering = closure;
    uint64_t gain = take_gain(gathering, entry);
    if (!gain)
        return;
    if (gate_is_lent) {
        uint64_t own = pair_unsettled(entry);
        entry->settled += gain < own ? gain : own;
    }
    if (table != LEDGER_ARCS && table != LEDGER_DURATIONS)
        return;
    FOR_EACH_OPEN_WINDOW(window)
    {
        const struct ledger *to = ledger_in_window(&gathering->shares[window - windows], ledger);
        struct ledger_key key = {to, table, entry->first, entry->second};
        if (!ledger_set_count(&window->set, key, gain) && table == LEDGER_ARCS)
            window->at_start.lost_calls -= gain;
    }
}

/* Returns false if memory has run out. */
static bool gather_thread(struct recorder *recorder, bool has_ended)
{
    struct gathering gathering = {.recorder = recorder, .has_ended = has_ended};
    FOR_EACH_OPEN_WINDOW(window)
    {
        struct share *share = &gathering.shares[window - windows];
        *share = (struct share){.gathering = &gathering, .window = window};
        stacks_move(&recorder->window_stacks[window - windows], &window->set.stacks,
                    ledger_in_window, share);
    }
    ledger_set_visit(&recorder->ledgers, gather_entry, &gathering);
    return !gathering.lacks_memory;
}

static bool gather_all(void)
{
    bool is_whole = true;
    for (struct recorder *each = READ_SHARED(all_recorders); each; each = each->next)
        is_whole &= gather_thread(each, false);
    struct summary now = {0};
    summary_measure_since_start(&now);
    for (int use = 0; gate_is_lent && use < CPU_USE_COUNT; use++)
        summary_count_as_off(use, now.nanoseconds[use] - gathered.nanoseconds[use]);
    gathered = now;
    return is_whole;
}

static bool is_gathering(void)
{
    return open_windows || gate_is_lent;
}

void window_counts_gather(void)
{
    if (is_gathering())
        gather_all();
}

void window_counts_gather_ended_thread(struct recorder *recorder)
{
    if (is_gathering())
        gather_thread(recorder, true);
}

static void stop_gathering_if_done(void)
{
    for (struct recorder *each = READ_SHARED(all_recorders); each && !is_gathering();
         each = each->next)
        recorder_forget_gathered(each);
}

static void clear_stacks(unsigned window)
{
    for (struct recorder *each = READ_SHARED(all_recorders); each; each = each->next)
        stacks_clear(&each->window_stacks[window]);
}

static void begin(struct window *window)
{
    memset(window, 0, sizeof *window);
    window->set.stacks.is_for_window = true;
    window->began = kernel_clock(CLOCK_REALTIME);
    summary_measure_since_start(&window->at_start);
    window->at_start.limits = limits_reached();
}

bool window_counts_open(unsigned window)
{
    if (!gather_all()) {
        stop_gathering_if_done();
        return false;
    }
    /* A sample may have come late for the last window. */
    clear_stacks(window);
    begin(&windows[window]);
    state_set_windows(open_windows | 1U << window);
    return true;
}

void window_counts_close(unsigned window)
{
    state_set_windows(open_windows & ~(1U << window));
    clear_stacks(window);
    ledger_set_clear(&windows[window].set);
    stop_gathering_if_done();
}

void window_counts_return_gate(void)
{
    window_counts_gather();
    state_return_gate();
    stop_gathering_if_done();
}

void window_counts_park(struct unloading_library *library)
{
    window_counts_gather();
    FOR_EACH_OPEN_WINDOW(window)
    archive_library_within(&window->set, library);
}

void window_counts_take_snapshot(unsigned number, struct snapshot *snapshot)
{
    struct window *window = &windows[number];
    /* First, as gathering is no part of the program's time. */
    struct summary summary = {0};
    summary_measure_since_start(&summary);
    gather_all();
    summary_subtract(&summary, &window->at_start);
    summary_set_threads(&summary, window->threads.size + window->threads_without_id);
    summary.limits = limits_reached() & ~window->at_start.limits;
    summary.limits |= window->threads_without_id ? 1U << LIMIT_ENDED_THREADS : 0;
    FOR_EACH_LEDGER_IN(ledger, &window->set)
        FOR_EACH_PAIR(arc, &ledger->tables[LEDGER_ARCS])
            summary.calls += snapshot_arc(arc).calls;
    *snapshot = (struct snapshot){
        .gathered = &window->set, .window_began = window->began, .summary = summary};
    modules_forget_places();
}

void window_counts_after_fork(void)
{
    gathered = (struct summary){0};
    FOR_EACH_OPEN_WINDOW(window)
    begin(window);
}
