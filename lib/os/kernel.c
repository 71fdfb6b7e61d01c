#include "kernel.h"

#include <signal.h>
#include <sys/mman.h>

#ifdef SYS_mmap2
#define MAP_CALL SYS_mmap2
#else
#define MAP_CALL SYS_mmap
#endif

enum { HIGHEST_ERRNO = 4095 };

uint64_t kernel_clock(clockid_t clock)
{
    struct kernel_time now = {0, 0};
    KERNEL_CALL(SYS_clock_gettime, clock, &now);
    return (unsigned long)now.seconds * NANOSECONDS_PER_SECOND + now.nanoseconds;
}

void kernel_sleep_ms(long milliseconds)
{
    struct kernel_time pause = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    KERNEL_CALL(SYS_nanosleep, &pause);
}

/* libc does not name the thread's member. */
struct kernel_sigevent {
    const void *value;
    int signal, notify, thread_id;
    char padding[64 - sizeof(void *) - 3 * sizeof(int)];
};

static struct kernel_time time_of(uint64_t nanoseconds)
{
    return (struct kernel_time){nanoseconds / NANOSECONDS_PER_SECOND,
                                nanoseconds % NANOSECONDS_PER_SECOND};
}

int kernel_start_timer(clockid_t clock, pid_t thread_id, int signal, const void *mark,
                       uint64_t first, uint64_t period)
{
    struct kernel_sigevent event = {mark, signal, SIGEV_THREAD_ID, thread_id, {0}};
    int timer = 0;
    int error = KERNEL_CALL(SYS_timer_create, clock, &event, &timer);
    if (error)
        return error;
    struct kernel_time period_then_first[2] = {time_of(period), time_of(first)};
    error = KERNEL_CALL(SYS_timer_settime, timer, 0, period_then_first);
    if (error)
        KERNEL_CALL(SYS_timer_delete, timer);
    return error ? error : timer;
}

static void *address_or_null(long result)
{
    return (unsigned long)result >= -(unsigned long)HIGHEST_ERRNO ? NULL : (void *)result;
}

void *kernel_map(size_t size)
{
    /* MAP_STACK keeps huge pages away, which would make a sparse mapping resident. */
    return address_or_null(KERNEL_CALL(MAP_CALL, NULL, size, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1));
}

void *kernel_reserve(size_t size)
{
    return address_or_null(KERNEL_CALL(MAP_CALL, NULL, size, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1));
}

bool kernel_reserve_again(void *start, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
    return address_or_null(KERNEL_CALL(MAP_CALL, start, size, PROT_NONE, flags, -1));
}

bool kernel_map_reserved(void *start, size_t size)
{
    /* Not mprotect, which seccomp filters need not allow. */
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE | MAP_FIXED;
    return address_or_null(KERNEL_CALL(MAP_CALL, start, size, PROT_READ | PROT_WRITE, flags, -1));
}

void *kernel_map_descriptor(int descriptor, size_t size)
{
    return address_or_null(KERNEL_CALL(MAP_CALL, NULL, size, PROT_READ, MAP_SHARED, descriptor));
}

static void *map_shared(int descriptor, size_t size, int protection)
{
    int flags = MAP_SHARED | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0);
    return address_or_null(KERNEL_CALL(MAP_CALL, NULL, size, protection, flags, descriptor));
}

void *kernel_map_shared(int descriptor, size_t size)
{
    return map_shared(descriptor, size, PROT_READ | PROT_WRITE);
}

void *kernel_reserve_shared(size_t size)
{
    return map_shared(-1, size, PROT_NONE);
}

void *kernel_map_shared_lazily(size_t size)
{
    /* Seccomp filters need not allow mprotect. */
    if (kernel_seccomp_mode() != 0)
        return kernel_map_shared(-1, size);
    /* Linux fills a locked shared mapping only if it is accessible from the start. */
    void *memory = kernel_reserve_shared(size);
    if (!memory || KERNEL_CALL(SYS_mprotect, memory, size, PROT_READ | PROT_WRITE) == 0)
        return memory;
    kernel_unmap(memory, size);
    return kernel_map_shared(-1, size);
}

void *kernel_remap(void *memory, size_t old_size, size_t new_size)
{
    return address_or_null(KERNEL_CALL(SYS_mremap, memory, old_size, new_size, MREMAP_MAYMOVE));
}

void kernel_unmap(void *memory, size_t size)
{
    KERNEL_CALL(SYS_munmap, memory, size);
}

/* Requeueing no waiters does nothing but read the word. Sandboxes allow futex, and unlike
 * rt_sigprocmask with a bad argument it draws no message from valgrind. */
bool kernel_can_read(uintptr_t address)
{
    enum { COMPARE_AND_REQUEUE = 4 | 128 }; /* FUTEX_CMP_REQUEUE_PRIVATE, which musl lacks */
    static uint32_t no_waiters;
    long result =
        KERNEL_CALL(SYS_futex, address & -(uintptr_t)4, COMPARE_AND_REQUEUE, 0, 0, &no_waiters, 0);
    return result >= 0 || result == -EAGAIN;
}
