/* Spends CPU time on the kind of stack that its argument names. */
#include "load.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>

enum { SCENE_MS = 100, STACK_SIZE = 1 << 17 };

static DISTINCT void repeat(void (*step)(void))
{
    for (double end = thread_cpu_ms() + SCENE_MS; thread_cpu_ms() < end;)
        step();
}

static double (*volatile sine)(double) = sin;
static volatile long sink;

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* In a PLT, libc, libm, the vDSO and a callback. */
static DISTINCT void use_libraries(void)
{
    char texts[64][16];
    struct timespec now;
    for (int i = 0; i < 64; i++) {
        sink = snprintf(texts[i], sizeof texts[i], "%f", sine(i));
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
    qsort(texts, 64, sizeof *texts, compare_texts);
}

SCENARIO(libraries)
{
    repeat(use_libraries);
}

static void *run_steps(void *step)
{
    repeat((void (*)(void))step);
    return NULL;
}

static void repeat_together(void (*first)(void), void (*second)(void))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_steps, (void *)first) == 0);
    repeat(second);
    pthread_join(thread, NULL);
}

SCENARIO(threads)
{
    repeat_together(use_libraries, use_libraries);
}

static void allocate(void)
{
    static void *blocks[64];
    static size_t turn;
    for (int i = 0; i < 64; i++) {
        free(blocks[i]);
        blocks[i] = malloc((size_t)16 << turn++ % 23);
    }
}

/* The two come to the same address in turn, with frames of different sizes. */
static void use_a_plugin(void)
{
    static int turn;
    void *plugin = dlopen(turn++ % 2 ? "./small.so" : "./large.so", RTLD_LAZY);
    REQUIRE(plugin);
    void (*call_back)(void (*)(void)) = (void (*)(void (*)(void)))dlsym(plugin, "call_back");
    for (int i = 0; i < 10; i++)
        call_back(use_libraries);
    dlclose(plugin);
}

SCENARIO(plugins)
{
    repeat(use_a_plugin);
}

SCENARIO(churn)
{
    repeat_together(use_a_plugin, allocate);
}

static void on_inner_signal(int number)
{
    (void)number;
    libraries();
}

static void on_outer_signal(int number)
{
    (void)number;
    REQUIRE(raise(SIGUSR2) == 0);
}

SCENARIO(signal_stack)
{
    static char stack[STACK_SIZE];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    /* Without SA_NODEFER the runtime takes no samples on the program's signal stack. */
    struct sigaction outer = {.sa_handler = on_outer_signal, .sa_flags = SA_ONSTACK | SA_NODEFER};
    sigaction(SIGUSR1, &outer, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_inner_signal}, NULL);
    REQUIRE(raise(SIGUSR1) == 0);
}

/* gcc describes a frame that is both over-aligned and of variable size by expressions. */
static DISTINCT void realign(size_t size, void (*inner)(void))
{
    _Alignas(256) char aligned[256];
    char variable[size];
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
    inner();
    __asm__ volatile("" : : "r"(aligned), "r"(variable) : "memory");
}

static void realign_again(void)
{
    realign(9000, libraries);
}

SCENARIO(realigned)
{
    realign(100, realign_again);
}

static ucontext_t scheduler, fiber;

static void run_fiber(void)
{
    for (;;) {
        use_libraries();
        swapcontext(&fiber, &scheduler);
    }
}

static void resume_fiber(void)
{
    swapcontext(&scheduler, &fiber);
}

SCENARIO(fibers)
{
    static char stack[STACK_SIZE];
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, run_fiber, 0);
    repeat(resume_fiber);
}

static UNPROFILED int leave(void *unused)
{
    (void)unused;
    return 0;
}

static void clone_once(void)
{
    static _Alignas(16) char stack[STACK_SIZE];
    REQUIRE(waitpid(clone(leave, stack + sizeof stack, SIGCHLD, NULL), NULL, 0) > 0);
}

SCENARIO(clones)
{
    repeat(clone_once);
}

SCENARIO_MAIN
