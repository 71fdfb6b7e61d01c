#include "held.h"

#include "os/compiler.h"
#include "os/process.h"

#include <stdatomic.h>

enum { EMPTY, BUSY, FULL };

struct held_signal {
    _Atomic int state;
    siginfo_t info;
};

static THREAD_LOCAL struct held_signal held_for_thread;
static struct held_signal held_for_process;

static struct recipient *recipients;
static THREAD_LOCAL struct recipient *own_recipient;

/* Like the kernel, keeps the first of several. */
static void hold(struct held_signal *held, const siginfo_t *info)
{
    if (!atomic_compare_exchange_strong(&held->state, &(int){EMPTY}, BUSY))
        return;
    held->info = *info;
    held->state = FULL;
}

static bool release(struct held_signal *held, siginfo_t *info)
{
    if (!atomic_compare_exchange_strong(&held->state, &(int){FULL}, BUSY))
        return false;
    *info = held->info;
    held->state = EMPTY;
    return true;
}

bool held_signal_waits(void)
{
    return held_for_thread.state == FULL || held_for_process.state == FULL;
}

/* A reminder makes a thread's handler look for a held signal. The kernel would not let us pass the
 * signal itself on with its sender's details. */
static bool remind(pid_t thread_id, int number)
{
    siginfo_t reminder = {.si_signo = number, .si_code = SI_QUEUE};
    reminder.si_value.sival_ptr = &held_for_process;
    return !KERNEL_CALL(SYS_rt_tgsigqueueinfo, owner_process, thread_id, number, &reminder);
}

static bool is_reminder(const siginfo_t *info)
{
    return info->si_code == SI_QUEUE && info->si_value.sival_ptr == &held_for_process;
}

void held_signals_deliver(int number)
{
    for (int slots = 2; slots && held_signal_waits() && in_owner_process(); slots--)
        remind(kernel_thread_id(), number);
}

static void remind_willing_thread(int number)
{
    for (struct recipient *recipient = READ_SHARED(recipients); recipient;
         recipient = recipient->next)
        if (recipient != own_recipient && !recipient->blocks && recipient->thread_id &&
            remind(recipient->thread_id, number))
            return;
}

bool held_signal_resolve(siginfo_t *info)
{
    return !is_reminder(info) || release(&held_for_thread, info) ||
           release(&held_for_process, info);
}

void held_signal_keep(int number, const siginfo_t *info)
{
    recipient_set_blocking(true);
    if (!is_reminder(info))
        hold(info->si_code == SI_TKILL ? &held_for_thread : &held_for_process, info);
    if (held_for_process.state == FULL)
        remind_willing_thread(number);
}

void recipient_enlist(struct recipient *recipient)
{
    recipient->next = recipients;
    WRITE_SHARED(recipients, recipient);
}

void recipient_attach(struct recipient *recipient, pid_t thread_id)
{
    own_recipient = recipient;
    recipient->thread_id = thread_id;
}

void recipient_set_blocking(bool blocks)
{
    if (own_recipient)
        own_recipient->blocks = blocks;
}

void held_signals_after_fork(void)
{
    held_for_thread.state = EMPTY;
    held_for_process.state = EMPTY;
    recipients = own_recipient;
    if (own_recipient) {
        own_recipient->next = NULL;
        own_recipient->thread_id = kernel_thread_id();
    }
}
