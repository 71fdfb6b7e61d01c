/* Walks from every instruction of a lazily bound call, by x86-64's trap flag. */
#include "load.h"
#include "os/loader.h"
#include "unwind/unwind.h"

#include <signal.h>
#include <unistd.h>

static struct unwinder unwinder;
static int in_plt, lost;

static bool go_on(void *closure, uintptr_t address)
{
    (void)closure, (void)address;
    return true;
}

static void on_step(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    in_plt += unwind_in_executable_plt(arch_signal_pc(context));
    lost += unwind_from_signal(&unwinder, context, go_on, NULL) != UNWIND_OUTERMOST;
}

/* The flag takes effect after the instruction that follows, so no step lands between the two. */
static DISTINCT void start_stepping(void)
{
#ifdef __x86_64__
    __asm__ volatile("pushfq; orq $0x100, (%%rsp); popfq" ::: "cc", "memory");
#endif
}

int main(void)
{
    loader_prepare();
    unwind_prepare();
    REQUIRE(!unwind_in_executable_plt((uintptr_t)main));
    REQUIRE(unwind_function_starts_at((uintptr_t)main));
    REQUIRE(!unwind_function_starts_at((uintptr_t)main + 1));
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    start_stepping();
    getppid();
    int steps_in_plt = in_plt, steps_lost = lost;
    printf("%d %d\n", steps_in_plt, steps_lost);
    return 0;
}
