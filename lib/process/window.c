#include "window.h"

#include "damage.h"
#include "os/beacon.h"
#include "os/process.h"
#include "patch/sandbox.h"
#include "profile_lock.h"
#include "readiness.h"
#include "snapshot/window_counts.h"
#include "standby.h"
#include "thread.h"
#include "write/window_box.h"

#include <sys/auxv.h>

_Atomic bool follows_windows;

/* By the window's number. A box is open from the invitation on, which may be before the window. */
static struct box boxes[MOST_WINDOWS];

static THREAD_LOCAL bool exec_put_beacon_out;

static void begin(unsigned window)
{
    get_ready_to_record();
    standby_suspend();
    if (!open_windows && (is_on_standby || runtime_state() == RUNTIME_DORMANT))
        threads_start_sampling();
    box_answer(&boxes[window], window_counts_open(window) ? LETTER_RECORDS : LETTER_NO_MEMORY);
}

static void post(unsigned window, enum letter_state state)
{
    static struct snapshot snapshot;
    window_counts_take_snapshot(window, &snapshot);
    box_post(&boxes[window], &snapshot, state);
}

static void leave(unsigned window)
{
    if (window_is_open(window))
        window_counts_close(window);
    box_close(&boxes[window]);
    bool has_box = false;
    for (unsigned each = 0; each < MOST_WINDOWS; each++)
        has_box |= box_is_open(&boxes[each]);
    follows_windows = has_box;
}

static void finish(unsigned window, enum letter_state state)
{
    if (window_is_open(window))
        post(window, state);
    leave(window);
}

static void go_back_to_rest(void)
{
    if (open_windows)
        return;
    standby_resume();
    if (is_on_standby || runtime_state() == RUNTIME_DORMANT)
        threads_stop_sampling();
}

static bool has_running_sampler(void)
{
    return this_thread() && this_thread()->sampler.sources.has_timer;
}

static void follow(unsigned window)
{
    enum window_phase phase = box_phase(&boxes[window]);
    bool is_abandoned = box_lease_has_run_out(&boxes[window]);
    bool is_over = phase == WINDOW_IS_OVER || is_abandoned;
    if (!is_over && (phase == WINDOW_IS_AHEAD || window_is_open(window)))
        return;
    bool was_sampled = has_running_sampler();
    uint64_t began = thread_cpu_time();
    /* Also if it has slept through all of the window, so that the command hears of it. */
    if (!window_is_open(window) && !is_abandoned)
        begin(window);
    if (is_over || !window_is_open(window)) {
        finish(window, phase == WINDOW_IS_OVER ? LETTER_POSTED : LETTER_POSTED_EARLY);
        go_back_to_rest();
    }
    if (was_sampled && has_running_sampler())
        sampler_account_own_time(&this_thread()->sampler, began);
}

static void follow_all(void)
{
    for (unsigned window = 0; window < MOST_WINDOWS; window++)
        if (box_is_open(&boxes[window]))
            follow(window);
}

static bool may_act(void)
{
    return runtime_state() != RUNTIME_ENDED && in_owner_process() && !lock_held_by_this_thread() &&
           !damage_is_present();
}

/* The place of the same window, else a free one, else MOST_WINDOWS. */
static unsigned place_for(const struct box *box)
{
    unsigned place = MOST_WINDOWS;
    for (unsigned window = MOST_WINDOWS; window-- > 0;) {
        if (!box_is_open(&boxes[window]))
            place = window;
        else if (box_window(&boxes[window]) == box_window(box))
            return window;
    }
    return place;
}

static void take_box(struct box *box)
{
    unsigned window = place_for(box);
    if (window == MOST_WINDOWS) {
        box_answer(box, LETTER_TOO_MANY_WINDOWS);
        box_close(box);
        return;
    }
    if (window_is_open(window)) {
        box_answer(box, LETTER_RECORDS);
        box_answer(&boxes[window], LETTER_MOVED);
    }
    box_close(&boxes[window]);
    boxes[window] = *box;
    follows_windows = true;
}

static bool is_knock(const siginfo_t *info)
{
    return info->si_signo == carrier_signal && info->si_code == SI_QUEUE &&
           info->si_errno == KNOCK_MARK;
}

bool windows_reclaim_knock(const siginfo_t *info)
{
    if (!is_knock(info))
        return false;
    /* If it is blocked for real, the next wait would only take it again. */
    if (beacon_is_lit() && !(signals_change(SIG_BLOCK, 0) & carrier_bit()))
        KERNEL_CALL(SYS_rt_tgsigqueueinfo, kernel_process_id(), kernel_thread_id(), carrier_signal,
                    info);
    return true;
}

bool windows_take_knock(const siginfo_t *info)
{
    if (!is_knock(info))
        return false;
    if (!beacon_is_lit() || !may_act())
        return true;
    int saved_errno = errno;
    lock_take(&profile_lock);
    /* First, since an abandoned window may hold the last place. */
    follow_all();
    struct box box = {0};
    if (runtime_state() != RUNTIME_ENDED && info->si_value.sival_int &&
        box_open_by_token(&box, info->si_value.sival_int)) {
        take_box(&box);
        follow_all();
    }
    lock_release(&profile_lock);
    errno = saved_errno;
    return true;
}

void windows_follow(void)
{
    if (!in_owner_process() || !lock_try_with_signals_blocked(&profile_lock))
        return;
    int saved_errno = errno;
    follow_all();
    errno = saved_errno;
    lock_release_keeping_signals_blocked(&profile_lock);
}

void windows_return_gate(void)
{
    if (runtime_state() != RUNTIME_RUNNING || !may_act())
        return;
    lock_take(&profile_lock);
    window_counts_return_gate();
    lock_release(&profile_lock);
}

static void for_each_window(void (*act)(unsigned window))
{
    if (!follows_windows || !may_act())
        return;
    lock_take(&profile_lock);
    if (this_thread())
        weigh_remainder(&this_thread()->sampler);
    follow_all();
    for (unsigned window = 0; window < MOST_WINDOWS; window++)
        act(window);
    lock_release(&profile_lock);
}

static void end_with_process(unsigned window)
{
    finish(window, LETTER_POSTED);
}

void windows_end_with_process(void)
{
    for_each_window(end_with_process);
}

static void post_before_exec(unsigned window)
{
    if (window_is_open(window))
        post(window, LETTER_POSTED_AT_EXEC);
}

void windows_before_exec(void)
{
    /* A knock that is still pending could kill the new program. */
    exec_put_beacon_out = beacon_is_lit() && in_owner_process() && beacon_put_out();
    for_each_window(post_before_exec);
}

static void record_on(unsigned window)
{
    if (window_is_open(window))
        box_answer(&boxes[window], LETTER_RECORDS);
}

void windows_after_failed_exec(void)
{
    for_each_window(record_on);
    if (exec_put_beacon_out && in_owner_process())
        beacon_light(carrier_signal);
}

static void end_early(unsigned window)
{
    finish(window, LETTER_POSTED_EARLY);
    go_back_to_rest();
}

/* The filter may kill the process for any system call that a window needs. */
static void refuse_windows(void)
{
    if (!in_owner_process())
        return;
    int saved_errno = errno;
    beacon_put_out();
    for_each_window(end_early);
    if (!samples_threads)
        threads_drop_timers();
    errno = saved_errno;
}

void windows_prepare(void)
{
    /* Whoever started a set-uid program may signal it. */
    if (!carrier_signal || getauxval(AT_SECURE))
        return;
    sandbox_tell_before_filter(refuse_windows);
    beacon_light(carrier_signal);
    lock_take(&profile_lock);
    struct box box = {0};
    if (box_open_in_drop_box(&box) && box_phase(&box) != WINDOW_IS_OVER) {
        take_box(&box);
        follow_all();
    } else {
        box_close(&box);
    }
    lock_release(&profile_lock);
}

void windows_after_fork(void)
{
    window_counts_after_fork();
    for (unsigned window = 0; window < MOST_WINDOWS; window++) {
        box_after_fork(&boxes[window]);
        if (window_is_open(window) && box_is_open(&boxes[window]))
            box_answer(&boxes[window], LETTER_RECORDS);
        else if (window_is_open(window))
            leave(window);
    }
    /* Another thread may have been halfway through opening or closing one. */
    if (open_windows)
        return;
    standby_resume();
    if (is_on_standby || runtime_state() == RUNTIME_DORMANT)
        samples_threads = false;
}
