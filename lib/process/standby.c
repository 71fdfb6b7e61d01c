#include "standby.h"

#include "os/load_notice.h"
#include "os/message.h"
#include "os/process.h"
#include "os/symbols.h"
#include "patch/hook_switch.h"
#include "profile_lock.h"
#include "settings/settings.h"
#include "thread.h"

_Atomic bool is_on_standby;

static bool is_suspended;
static void (*wake_runtime)(bool record);

static bool switch_off(const struct image *image)
{
    if (!is_on_standby || !in_owner_process())
        return false;
    lock_take(&profile_lock);
    bool has_changed = is_on_standby && !is_suspended && hooks_switch_off(image);
    lock_release(&profile_lock);
    return has_changed;
}

static void switch_off_new_library(const struct image *library)
{
    if (switch_off(library) && standby_hides_the_start())
        wake_runtime(false);
}

static int switch_off_first_library(struct dl_phdr_info *loaded, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct image library;
    for (int i = 0; i < loaded->dlpi_phnum; i++)
        if (loaded->dlpi_phdr[i].p_type == PT_LOAD) {
            if (library_image_at(loaded->dlpi_addr + loaded->dlpi_phdr[i].p_vaddr, &library))
                switch_off(&library);
            break;
        }
    return 0;
}

void standby_prepare(void (*wake)(bool record))
{
    static struct load_subscription subscription = {.handler = switch_off_new_library};
    if (settings.start != START_STANDBY)
        return;
    wake_runtime = wake;
    is_on_standby = true;
    switch_off(&executable_image);
    dl_iterate_phdr(switch_off_first_library, NULL);
    load_notice_subscribe(&subscription);
}

bool standby_hides_the_start(void)
{
    return hooks_switched_off() && !image_definition(&executable_image, "__gmon_start__", NULL);
}

static void say_failure(const char *failure)
{
    if (failure)
        SAY("cannot restore the calls of the hook after standby (", failure,
            "); calls are missing from the profile, but time is still recorded");
}

void standby_suspend(void)
{
    if (!is_on_standby || is_suspended)
        return;
    is_suspended = true;
    say_failure(hooks_switch_for_now(true));
}

void standby_resume(void)
{
    /* Calls that stay cost what they do with GMON2_START=off. */
    if (is_on_standby && is_suspended)
        hooks_switch_for_now(false);
    is_suspended = false;
}

void standby_end(void)
{
    if (!in_owner_process())
        return;
    const char *failure = NULL;
    lock_take(&profile_lock);
    if (is_on_standby) {
        failure = hooks_switch_on();
        if (runtime_state() != RUNTIME_DORMANT)
            threads_start_sampling();
        is_on_standby = false; /* last, so that another thread's moncontrol waits for all this */
    }
    lock_release(&profile_lock);
    say_failure(failure);
}

void standby_note_finalized(uintptr_t library)
{
    if (!is_on_standby || !in_owner_process())
        return;
    lock_take(&profile_lock);
    hooks_forget_library(library);
    lock_release(&profile_lock);
}
