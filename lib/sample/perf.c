#include "perf.h"

#include "os/compiler.h"
#include "os/file.h"
#include "os/fork_gate.h"
#include "os/numbers_file.h"
#include "settings/events.h"

#include <sys/ioctl.h>

/* The first version of perf_event_attr, so that the build needs no kernel headers. */
struct perf_attributes {
    uint32_t type, size;
    uint64_t config, sample_period, sample_type, read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
    uint64_t exclude_user : 1, exclude_kernel : 1, exclude_hypervisor : 1, other_flags : 57;
    uint64_t unused[2];
};
_Static_assert(sizeof(struct perf_attributes) == 64, "PERF_ATTR_SIZE_VER0");

enum { HARDWARE, SOFTWARE };
enum { OPEN_CLOSE_ON_EXEC = 8 };
#define ENABLE _IO('$', 0)
#define ENABLE_FOR_SAMPLES _IO('$', 2)

/* The kernel has one event for all page faults, but that fires before the fault is served. Its
 * signal can make the kernel abandon the fault, which then happens again, without end. */
enum { MINOR_FAULTS = 5, MAJOR_FAULTS = 6 };

/* The upper half of a hardware event's number says which kind of core is to count it. */
enum { CORE_KIND_SHIFT = 32 };

static const struct {
    uint8_t type, config;
} kernel_names[] = {
    [EVENT_CPU] = {SOFTWARE, 1},          [EVENT_PAGE_FAULTS] = {SOFTWARE, MINOR_FAULTS},
    [EVENT_CYCLES] = {HARDWARE, 0},       [EVENT_INSTRUCTIONS] = {HARDWARE, 1},
    [EVENT_CACHE_MISSES] = {HARDWARE, 3}, [EVENT_BRANCH_MISSES] = {HARDWARE, 5},
};

/* On a hybrid Intel processor, an event that names no kind of core counts on the big ones only. */
static const char *const small_core_kinds[PERF_MOST_PARTS - 1] = {
    "/sys/bus/event_source/devices/cpu_atom/type",
    "/sys/bus/event_source/devices/cpu_lowpower/type",
};

static uint64_t part_configs[PERF_MOST_PARTS];

unsigned perf_find_parts(void)
{
    unsigned count = 0;
    part_configs[count++] = kernel_names[sampled_event].config;
    if (sampled_event == EVENT_PAGE_FAULTS)
        part_configs[count++] = MAJOR_FAULTS;
    if (kernel_names[sampled_event].type != HARDWARE)
        return count;
    for (size_t i = 0; i < LENGTH_OF(small_core_kinds); i++) {
        uint64_t kind;
        if (numbers_file_read(small_core_kinds[i], &kind, 1))
            part_configs[count++] = kind << CORE_KIND_SHIFT | part_configs[0];
    }
    return count;
}

static int arm(struct perf_event *event, int descriptor, bool only_once)
{
    struct f_owner_ex owner = {F_OWNER_TID, kernel_thread_id()};
    int error = KERNEL_CALL(SYS_fcntl, descriptor, F_SETOWN_EX, &owner);
    if (!error)
        error = KERNEL_CALL(SYS_fcntl, descriptor, F_SETSIG, settings.signal);
    if (!error)
        error = KERNEL_CALL(SYS_fcntl, descriptor, F_SETFL, O_ASYNC);
    if (error)
        return error;
    /* The kernel rounds the length up to one page. */
    event->page = kernel_map_descriptor(descriptor, 1);
    if (!event->page)
        return -ENOMEM;
    event->replaced_mark = event->mark;
    event->mark = descriptor + 1;
    return KERNEL_CALL(SYS_ioctl, descriptor, only_once ? ENABLE_FOR_SAMPLES : ENABLE, only_once);
}

int perf_start(struct perf_event *event, unsigned part, uint64_t period, bool only_once)
{
    struct perf_attributes attributes = {
        .type = kernel_names[sampled_event].type,
        .size = sizeof attributes,
        .config = part_configs[part],
        .sample_period = period,
        .disabled = 1,
        /* A signal sent from within a system call would interrupt it. */
        .exclude_kernel = 1,
        .exclude_hypervisor = 1,
    };
    fork_gate_begin_descriptors();
    int descriptor = KERNEL_CALL(SYS_perf_event_open, &attributes, 0, -1, -1, OPEN_CLOSE_ON_EXEC);
    int error = descriptor;
    if (descriptor >= 0) {
        error = arm(event, descriptor, only_once);
        file_close(descriptor);
    }
    fork_gate_end_descriptors();
    if (error)
        perf_stop(event);
    return error;
}

void perf_stop(struct perf_event *event)
{
    if (event->page)
        kernel_unmap(event->page, 1);
    event->page = NULL;
}

bool perf_sent(const struct perf_event *event, const siginfo_t *info)
{
    return (info->si_code == POLL_IN || info->si_code == POLL_HUP) &&
           (info->si_fd + 1 == event->mark || info->si_fd + 1 == event->replaced_mark);
}

bool perf_is_safe_to_try(void)
{
    return kernel_seccomp_mode() <= 0;
}
