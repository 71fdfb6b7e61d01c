/* Sleeps beneath frames of every shape. Each is called by via_NAME, which main calls. */
#include <alloca.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define NO_TAIL_CALL() __asm__ volatile("")

static const struct timespec NAP = {0, 60000000};
static volatile int size = 3000, is_rehearsal;

/* libc's syscall saves no register, so nothing on the stack tells rbp. */
#define SLEEP() (is_rehearsal ? 0 : syscall(SYS_nanosleep, &NAP, NULL))

KEPT void plain(void)
{
    SLEEP();
    NO_TAIL_CALL();
}

KEPT void large(void)
{
    char unused[70000];
    USE(unused);
    SLEEP();
    USE(unused);
}

KEPT void dynamic(void)
{
    char *unused = alloca(size);
    USE(unused);
    SLEEP();
    USE(unused);
}

KEPT void aligned(void)
{
    _Alignas(256) char unused[1000];
    USE(unused);
    SLEEP();
    USE(unused);
}

KEPT void aligned_and_dynamic(void)
{
    _Alignas(64) char fixed[100];
    char unused[size];
    USE(fixed);
    USE(unused);
    SLEEP();
    USE(unused);
}

KEPT void pushes_arguments(void)
{
    if (!is_rehearsal)
        syscall(SYS_nanosleep, &NAP, NULL, 3, 4, 5, 6, 7, 8, 9);
    NO_TAIL_CALL();
}

KEPT void by_pointer(void)
{
    char *unused = alloca(size);
    USE(unused);
    SLEEP();
    USE(unused);
}

KEPT void in_handler(int number)
{
    USE(&number);
    // NOLINTNEXTLINE(bugprone-signal-handler): a bare system call
    SLEEP();
    NO_TAIL_CALL();
}

// NOLINTNEXTLINE(misc-no-recursion): the shape under test
KEPT void recursive(int depth)
{
    if (depth)
        recursive(depth - 1);
    else
        SLEEP();
    NO_TAIL_CALL();
}

KEPT void in_vfork(void)
{
    // NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): the wait under test
    if (vfork() == 0) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Vfork): it keeps the parent waiting
        SLEEP();
        _exit(0);
    }
    NO_TAIL_CALL();
}

KEPT void in_fiber(void)
{
    SLEEP();
    NO_TAIL_CALL();
}

/* Leaves return addresses all over the stack, some of them of calls to the function. */
// NOLINTNEXTLINE(misc-no-recursion): it leaves return addresses behind
KEPT void litter(void (*function)(void), int depth)
{
    if (depth)
        litter(function, depth - 1);
    else
        function();
    NO_TAIL_CALL();
}

#define VIA(name, call)                                                                            \
    KEPT void via_##name(void)                                                                     \
    {                                                                                              \
        call;                                                                                      \
        NO_TAIL_CALL();                                                                            \
    }

static void (*volatile pointer)(void) = by_pointer;

VIA(plain, plain())
VIA(large, large())
VIA(dynamic, dynamic())
VIA(aligned, aligned())
VIA(aligned_and_dynamic, aligned_and_dynamic())
VIA(pushes_arguments, pushes_arguments())
VIA(by_pointer, pointer())
VIA(in_handler, raise(SIGUSR1))
VIA(recursive, recursive(3000))
VIA(in_vfork, in_vfork())

#define PLAY(name)                                                                                 \
    is_rehearsal = 1;                                                                              \
    litter(via_##name, 30);                                                                        \
    is_rehearsal = 0;                                                                              \
    via_##name()

int main(void)
{
    signal(SIGUSR1, in_handler);
    PLAY(plain);
    PLAY(large);
    PLAY(dynamic);
    PLAY(aligned);
    PLAY(aligned_and_dynamic);
    PLAY(pushes_arguments);
    /* What an earlier call through the same pointer has left cannot be told from this one. */
    is_rehearsal = 1;
    litter(via_plain, 30);
    is_rehearsal = 0;
    via_by_pointer();
    PLAY(in_handler);
    PLAY(recursive);
    PLAY(in_vfork);

    static ucontext_t back, fiber;
    static char stack[1 << 16];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &back;
    makecontext(&fiber, in_fiber, 0);
    return swapcontext(&back, &fiber);
}
