/* Uses libraries that are builds of endings/plugin.c, loaded at run time. */
#include "endings/plugin.h"
#include "process.h"

#include <gmon2.h>
#include <signal.h>

static void *call_plugin(const char *path, long times)
{
    struct plugin plugin = load_plugin(path);
    plugin.call(times);
    unload_plugin(plugin);
    return (void *)plugin.call;
}

SCENARIO(keeps_loaded)
{
    load_plugin("./first.so").call(1000);
    printf("%d\n", getpid());
}

SCENARIO(unloads)
{
    call_plugin("./first.so", 1000);
}

SCENARIO(is_terminated)
{
    keeps_loaded();
    raise(SIGTERM);
}

SCENARIO(changes_directory)
{
    struct plugin plugin = load_plugin("./first.so");
    REQUIRE(chdir("elsewhere") == 0);
    plugin.call(1000);
}

SCENARIO(dumps)
{
    call_plugin("./first.so", 1000);
    REQUIRE(gmon2_dump("elsewhere/snapshot") == 0);
    gmon2_reset();
    call_plugin("./first.so", 7);
}

SCENARIO(never_calls)
{
    load_plugin("./first.so");
    _exit(0);
}

SCENARIO(reloads_elsewhere)
{
    void *address = call_plugin("./first.so", 400);
    load_plugin("./second.so");
    REQUIRE(call_plugin("./first.so", 600) != address);
}

/* Prints the address of each load. */
SCENARIO(takes_turns)
{
    for (char **path = scenario_arguments; *path; path++)
        printf("%p\n", call_plugin(*path, 100 * (path - scenario_arguments + 1)));
}

SCENARIO(spins_in_turn)
{
    for (int i = 0; i < 2; i++) {
        struct plugin plugin = load_plugin(i ? "./second.so" : "./first.so");
        plugin.spin(i ? 160 : 80);
        unload_plugin(plugin);
    }
}

static pthread_barrier_t turn;
static struct plugin current;

static void *call_current_twice(void *unused)
{
    for (long times = 100; times <= 200; times += 100) {
        pthread_barrier_wait(&turn);
        current.call(times);
        pthread_barrier_wait(&turn);
    }
    return unused;
}

SCENARIO(another_thread_calls)
{
    pthread_barrier_init(&turn, NULL, 2);
    pthread_t thread = start_thread(call_current_twice, NULL);
    for (int i = 0; i < 2; i++) {
        current = load_plugin(i ? "./second.so" : "./first.so");
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        unload_plugin(current);
    }
    join_thread(thread);
}

static void *load_again_and_again(void *path)
{
    for (int i = 0; i < 400; i++)
        call_plugin(path, 10);
    return NULL;
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* The idle threads give the runtime more to do at each unloading. */
SCENARIO(two_threads_load_at_once)
{
    for (int i = 0; i < 8; i++)
        start_thread(idle, NULL);
    pthread_t other = start_thread(load_again_and_again, "./second.so");
    load_again_and_again("./first.so");
    join_thread(other);
}

SCENARIO(forks)
{
    call_plugin("./first.so", 100);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            call_plugin("./first.so", 1000);
            exit(0);
        }
    }
    while (wait(NULL) > 0)
        ;
}

SCENARIO_MAIN
