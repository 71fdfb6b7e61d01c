#include "watch/watched.h"

#include <time.h>
#include <unistd.h>

#include "watch/remote_memory.h"

enum {
    MS = 1000000,
    CALM_AFTER_NS = 50 * MS,
    IDLE_AFTER_NS = 20 * MS,
    SECOND_LOOK_AFTER_NS = 6 * MS,
    LONGEST_NAMING_PAUSE_NS = 2000 * MS,
    /* More turns on a core between two looks mean waits that were too short to be seen. */
    MAX_CALM_TURNS = 2,
    MAX_ATTEMPTS = 3,
    MAX_UNREAD_LOOKS = 8,
};

int64_t watch_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return nanoseconds_of(now);
}

struct watched_process *watched_process_new(struct wait_log *log, const struct task_status *status,
                                            const struct watched_process *parent)
{
    struct watched_process *process = g_new0(struct watched_process, 1);
    process->id = status->id.process;
    process->inner_id = status->inner_id.process;
    process->log = log;
    process->logged = log_process(
        log, (struct logged_process){process->inner_id, .parent = parent ? parent->logged : NULL});
    remote_runtime_init(&process->runtime, &process->space);
    return process;
}

void watched_process_free(struct watched_process *process)
{
    remote_runtime_clear(&process->runtime);
    address_space_clear(&process->space);
    g_free(process->program);
    g_free(process);
}

static void name_process(struct watched_process *process, struct task_id reader)
{
    g_autofree char *command = read_command_line(reader);
    g_autofree char *program = g_file_read_link(task_path(reader, "exe").text, NULL);
    struct logged_process *logged = process->logged;
    /* A program that is deleted gets words after its name. */
    if (program && process->program && !g_str_has_prefix(program, process->program)) {
        logged->did_exec = true;
        process->logged =
            log_process(process->log, (struct logged_process){logged->id, .parent = logged->parent,
                                                              .before_exec = logged});
        address_space_clear(&process->space);
    }
    if (program) {
        g_free(process->program);
        process->program = g_steal_pointer(&program);
    }
    if (command && process->logged->id) {
        g_free(process->logged->command);
        process->logged->command = g_steal_pointer(&command);
    }
}

/* Names mostly change soon after a start, so they are read less and less often. */
static void name_thread(struct watched_thread *thread, int64_t now)
{
    struct watched_process *process = thread->process;
    thread->next_naming = now + CLAMP(now - thread->found_at, MS, LONGEST_NAMING_PAUSE_NS);
    if (thread->id.thread == process->id || !process->named_at ||
        now - process->named_at > LONGEST_NAMING_PAUSE_NS) {
        process->named_at = now;
        name_process(process, thread->id);
    }
    struct logged_thread named = {process->logged, .id = thread->inner_id};
    char line[THREAD_NAME_SIZE + 1];
    ssize_t length = task_read(thread->id, "comm", line, sizeof line);
    if (length > 0)
        memcpy(named.name, line, length - 1);
    if (!thread->logged || thread->logged->process != process->logged)
        thread->logged = log_thread(process->log, named);
    else if (thread->logged->id && length > 0)
        *thread->logged = named;
}

/* 0 if it is older than the watch. The kernel's own figure is rounded down to 10 ms. */
static int64_t birth_of(const struct watched_thread *thread, int64_t born_after,
                        int64_t watch_began)
{
    const int64_t tick = NS_PER_SECOND / sysconf(_SC_CLK_TCK);
    int64_t earliest = born_after, latest = thread->found_at;
    if (latest - earliest > tick) {
        earliest = latest - read_task_stat(thread->id).age;
        latest = MIN(latest, earliest + tick);
    }
    return latest < watch_began ? 0 : earliest + (latest - earliest) / 2;
}

struct watched_thread *watched_thread_new(struct watched_process *process,
                                          const struct task_status *status, int64_t born_after,
                                          int64_t watch_began)
{
    struct watched_thread *thread = g_new0(struct watched_thread, 1);
    thread->process = process;
    thread->id = status->id;
    thread->inner_id = status->inner_id.thread;
    thread->counters_file = task_file(status->id, "schedstat");
    thread->activity_file = task_file(status->id, "syscall");
    thread->changed_at = thread->found_at = watch_clock();
    name_thread(thread, thread->found_at);
    struct run_counters counters;
    int64_t birth = birth_of(thread, born_after, watch_began);
    if (birth && read_run_counters(&thread->counters_file, &counters)) {
        birth = MIN(birth, thread->found_at - counters.ran - counters.queued);
        timeline_begin(&thread->timeline, (struct look){.time = birth});
        thread->is_timed = true;
    }
    thread->unseen_since = birth ? 0 : watch_began;
    return thread;
}

static struct logged_wait *for_reason(struct watched_thread *thread, const struct logged_wait *wait,
                                      enum wait_reason reason)
{
    struct wait_key key = wait->key;
    key.reason = reason;
    return log_wait(thread->process->log, key);
}

static struct logged_wait *not_seen(struct watched_thread *thread, enum wait_reason reason)
{
    struct wait_log *log = thread->process->log;
    return log_wait(
        log, (struct wait_key){thread->logged, log_marker(log, FRAME_NOT_SEEN), NULL, reason});
}

static struct wait_key describe(struct watched_thread *thread, const struct short_stack *stack,
                                enum wait_reason reason)
{
    struct watched_process *process = thread->process;
    const struct logged_stack *logged = log_stack(process->log, &process->space, stack);
    remote_runtime_refresh(&process->runtime);
    thread->in_runtime = remote_thread_with(&process->runtime, thread->inner_id);
    return (struct wait_key){thread->in_runtime.is_paused ? NULL : thread->logged, logged,
                             remote_region_of(&process->runtime, &thread->in_runtime), reason};
}

/* The kernel does not show where a thread is that is ready to run. So that time goes to the next
 * place where it is seen: a CPU sample, or else the wait that it has now come to. */
static void place_queued_time(struct watched_thread *thread, const struct logged_wait *wait)
{
    struct remote_runtime *runtime = &thread->process->runtime;
    if (!thread->unplaced && !wait)
        return;
    if (!wait)
        thread->in_runtime = remote_thread_with(runtime, thread->inner_id);
    uint64_t stamp = thread->in_runtime.sample_stamp;
    struct short_stack stack;
    if (thread->unplaced && stamp != thread->sample_stamp &&
        remote_last_sample(runtime, &thread->in_runtime, &stack))
        wait = log_wait(thread->process->log, describe(thread, &stack, WAIT_CORE));
    if (!wait)
        return;
    thread->sample_stamp = stamp;
    thread->last_seen = wait;
    if (thread->unplaced)
        for_reason(thread, wait, WAIT_CORE)->time += thread->unplaced;
    thread->unplaced = 0;
}

/* Entering such waits costs about as much as they last, so CPU samples fall where they are. */
static void place_unmet_waits(struct watched_thread *thread)
{
    int64_t time = timeline_take_unmet(&thread->timeline);
    if (!time)
        return;
    struct remote_runtime *runtime = &thread->process->runtime;
    thread->in_runtime = remote_thread_with(runtime, thread->inner_id);
    struct short_stack stack;
    struct logged_wait *wait =
        remote_last_sample(runtime, &thread->in_runtime, &stack)
            ? log_wait(thread->process->log, describe(thread, &stack, WAIT_OTHER))
            : not_seen(thread, WAIT_OTHER);
    wait->time += time;
}

/* New maps may mean a new program, with the runtime in another place. */
static void walk(struct watched_thread *thread, const struct blocked_call *call,
                 struct short_stack *stack)
{
    struct watched_process *process = thread->process;
    unsigned listings = process->space.listings;
    walk_blocked_thread(&process->space, call, remote_runtime_code(&process->runtime), stack);
    if (process->space.listings == listings)
        return;
    name_thread(thread, process->space.now);
    remote_runtime_refresh(&process->runtime);
    walk_blocked_thread(&process->space, call, remote_runtime_code(&process->runtime), stack);
}

/* What was read is sure only if the thread did not get a core meanwhile. A wait may be shorter than
 * the reading, so one that has been sure before is believed too. */
static enum task_activity find_wait(struct watched_thread *thread, struct look *look,
                                    struct logged_wait **wait)
{
    for (unsigned attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        struct blocked_call call;
        enum task_activity activity = read_activity(&thread->activity_file, &call);
        if (activity != TASK_BLOCKED)
            return activity;
        look->time = watch_clock();
        struct short_stack stack;
        walk(thread, &call, &stack);
        struct wait_key key = describe(thread, &stack, WAIT_OTHER);
        struct run_counters after;
        if (!read_run_counters(&thread->counters_file, &after))
            return TASK_GONE;
        key.reason = reason_for(thread->id, &call, look->time, &thread->last_polled);
        bool is_sure = after.turns == look->counters.turns;
        look->is_brief |= !is_sure;
        /* With the earlier counters, the next look finds that it has moved on. */
        if (!is_sure && (*wait = log_find_wait(thread->process->log, key)))
            return TASK_BLOCKED;
        look->counters = after;
        if (is_sure) {
            thread->was_cut_off = stack.frames[stack.depth - 1] == STACK_TRUNCATED;
            if (thread->was_cut_off && remote_is_forbidden(thread->id.thread, call.sp))
                return TASK_REFUSED;
            *wait = log_wait(thread->process->log, key);
            return TASK_BLOCKED;
        }
    }
    return TASK_RUNS;
}

/* Worth it for a wait that lasts. The maps may have been out of date, and a thread that is stopped
 * still shows the system call that it was in. */
static void take_second_look(struct watched_thread *thread)
{
    thread->needs_second_look = false;
    struct look look = thread->timeline.last;
    struct logged_wait *wait = NULL;
    if (thread->was_cut_off && find_wait(thread, &look, &wait) == TASK_BLOCKED &&
        timeline_is_unchanged(&thread->timeline, &look.counters))
        thread->last_seen = thread->last_wait = wait;
    if (task_is_stopped(thread->id))
        thread->last_wait = for_reason(thread, thread->last_wait, WAIT_STOPPED);
    thread->timeline.last.wait = &thread->last_wait->time;
}

static void stop_timing(struct watched_thread *thread, int64_t time)
{
    if (thread->is_timed)
        timeline_end(&thread->timeline, time);
    thread->is_timed = false;
}

static int64_t halfway_since_last_look(const struct watched_thread *thread, int64_t now)
{
    return now - (now - thread->timeline.last.time) / 2;
}

static void add_look(struct watched_thread *thread, struct look look, struct logged_wait *wait)
{
    look.wait = wait ? &wait->time : NULL;
    const struct look *last = &thread->timeline.last;
    if (wait || last->wait || look.counters.turns - last->counters.turns > MAX_CALM_TURNS)
        thread->changed_at = look.time;
    struct queued_time queued = {0};
    /* A thread that calls exec takes over the ID of the first, with counters of its own. */
    if (look.counters.turns < thread->timeline.last.counters.turns)
        stop_timing(thread, thread->timeline.last.time);
    if (thread->is_timed) {
        thread->unseen_since = 0;
        queued = timeline_add(&thread->timeline, look);
    } else {
        timeline_begin(&thread->timeline, look);
    }
    thread->is_timed = true;
    if (queued.on_waking)
        for_reason(thread, thread->last_wait, WAIT_CORE)->time += queued.on_waking;
    if (wait)
        thread->last_wait = wait;
    thread->needs_second_look = wait;
    thread->unplaced += queued.otherwise;
    place_queued_time(thread, wait);
    place_unmet_waits(thread);
}

/* Finding thousands of threads takes a while. One whose first wait lasts was in it meanwhile too.
 */
static void date_first_wait_back(struct watched_thread *thread)
{
    struct timeline *timeline = &thread->timeline;
    if (!thread->unseen_since || timeline->held < IDLE_AFTER_NS)
        return;
    timeline->held = timeline->last.time - thread->unseen_since;
    thread->unseen_since = 0;
}

static bool needs_reading(struct watched_thread *thread, const struct run_counters *counters)
{
    if (!thread->is_timed || !timeline_is_unchanged(&thread->timeline, counters))
        return true;
    /* The last reading may have caught it just as it blocked. */
    return !thread->timeline.last.wait && ++thread->unread_looks % MAX_UNREAD_LOOKS == 0;
}

bool watched_thread_look(struct watched_thread *thread)
{
    struct watched_process *process = thread->process;
    struct look look = {0};
    bool lives = read_run_counters(&thread->counters_file, &look.counters);
    look.time = process->space.now = watch_clock();
    process->space.reader = thread->id;
    if (lives && look.time >= thread->next_naming)
        name_thread(thread, look.time);
    if (lives && !thread->is_refused)
        remote_runtime_refresh(&process->runtime);
    if (!lives || process->runtime.is_off) {
        thread->unseen_since = 0;
        stop_timing(thread, halfway_since_last_look(thread, look.time));
        return lives &&
               read_activity(&thread->activity_file, &(struct blocked_call){0}) != TASK_GONE;
    }
    if (thread->is_refused)
        thread->refused += look.time - thread->timeline.last.time;
    if (!needs_reading(thread, &look.counters)) {
        timeline_extend(&thread->timeline, look.time);
        date_first_wait_back(thread);
        if (thread->needs_second_look && thread->timeline.held >= SECOND_LOOK_AFTER_NS)
            take_second_look(thread);
        return true;
    }
    struct logged_wait *wait = NULL;
    enum task_activity activity = find_wait(thread, &look, &wait);
    if (activity == TASK_GONE) {
        /* The counters of a process that has ended stay until its parent waits for it. */
        if (thread->is_timed && look.counters.turns)
            add_look(thread, look, NULL);
        stop_timing(thread, halfway_since_last_look(thread, look.time));
        return false;
    }
    thread->is_refused = activity == TASK_REFUSED;
    /* The counters still tell how long it was blocked. */
    add_look(thread, look, thread->is_refused ? not_seen(thread, WAIT_OTHER) : wait);
    return true;
}

bool watched_thread_is_lively(const struct watched_thread *thread)
{
    return thread->process->space.now - thread->changed_at < CALM_AFTER_NS;
}

bool watched_thread_is_idle(const struct watched_thread *thread)
{
    return thread->timeline.held >= IDLE_AFTER_NS || !thread->is_timed;
}

void watched_thread_free(struct watched_thread *thread)
{
    stop_timing(thread, thread->timeline.last.time);
    if (thread->unplaced) {
        const struct logged_wait *near = thread->last_seen;
        (near ? for_reason(thread, near, WAIT_CORE) : not_seen(thread, WAIT_CORE))->time +=
            thread->unplaced;
    }
    task_file_close(&thread->counters_file);
    task_file_close(&thread->activity_file);
    g_free(thread);
}
