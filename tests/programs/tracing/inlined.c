/* Calls into, between and out of inlined functions, with jumps, signals and deep recursion. */
#include "load.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#define INLINED static inline __attribute__((always_inline))

static jmp_buf target;

EMPTY_FUNCTION(leaf)

INLINED void inner(void)
{
    leaf();
}

INLINED void middle(void)
{
    inner();
    inner();
}

DISTINCT void *outer(void *unused)
{
    for (int i = 0; i < 100; i++)
        middle();
    leaf();
    return unused;
}

DISTINCT void jump(void)
{
    longjmp(target, 1);
}

INLINED void on_the_way(void)
{
    jump();
}

DISTINCT void first_failure(void)
{
    on_the_way();
}

DISTINCT void second_failure(void)
{
    on_the_way();
}

/* Its frame reaches below those that the jump has left. */
DISTINCT void roomy(void)
{
    volatile char room[4096];
    room[0] = 0;
}

INLINED void after_jump(void)
{
    __asm__ volatile("");
}

/* More jumps than the shadow stack has room for. */
DISTINCT void survive(void)
{
    static void (*const volatile failures[])(void) = {first_failure, second_failure};
    for (volatile int i = 0; i < 100000; i++) {
        if (!setjmp(target))
            failures[i % 2]();
        if (i % 1000 == 0)
            roomy();
    }
    after_jump();
}

INLINED void step(void)
{
    __asm__ volatile("");
}

DISTINCT void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth)
        descend(depth - 1);
    step();
}

DISTINCT void handler(int number)
{
    (void)number;
}

INLINED void after_signal(void)
{
    __asm__ volatile("");
}

/* Its signal stack lies above it. */
DISTINCT void be_interrupted(void)
{
    raise(SIGUSR1);
    after_signal();
}

static sigjmp_buf handler_target;

INLINED void escape(void)
{
    siglongjmp(handler_target, 1);
}

DISTINCT void jumping_handler(int number)
{
    (void)number;
    escape();
}

INLINED void after_escape(void)
{
    __asm__ volatile("");
}

/* The frames that the jump leaves lie above it. */
DISTINCT void be_rescued(void)
{
    if (!sigsetjmp(handler_target, 1))
        raise(SIGUSR2);
    after_escape();
}

int main(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, outer, NULL) == 0);
    outer(NULL);
    pthread_join(thread, NULL);
    survive();
    descend(20000);

    char room[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    be_interrupted();
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = jumping_handler, .sa_flags = SA_ONSTACK},
              NULL);
    be_rescued();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
}
