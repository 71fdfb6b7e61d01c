#include "memory.h"

#include "os/kernel.h"

enum {
    COMPARE_AND_REQUEUE = 4 | 128, /* FUTEX_CMP_REQUEUE_PRIVATE; musl has no <linux/futex.h> */
    WORK_OF_A_PROBE = 32,
};

/* Requeueing no waiters does nothing but read the word. Sandboxes allow futex, and unlike
 * rt_sigprocmask with a bad argument it draws no message from valgrind. */
static bool kernel_can_read(uintptr_t address)
{
    static uint32_t no_waiters;
    long result =
        KERNEL_CALL(SYS_futex, address & -(uintptr_t)4, COMPARE_AND_REQUEUE, 0, 0, &no_waiters, 0);
    return result >= 0 || result == -EAGAIN;
}

bool checked_probe(struct checked_memory *memory, uintptr_t address)
{
    uintptr_t page = address / CHECKED_PAGE_SIZE;
    if (page == 0 || !checked_spend(memory, WORK_OF_A_PROBE) || !kernel_can_read(address))
        return false;
    unsigned slot = page % CHECKED_PAGE_SLOTS;
    memory->readable_pages[slot] = page;
    memory->slots_in_use |= (uint64_t)1 << slot;
    return true;
}

uint64_t checked_or_zero(struct checked_memory *memory, uintptr_t address, size_t size)
{
    uint64_t value;
    return checked_read(memory, address, size, &value) ? value : 0;
}
