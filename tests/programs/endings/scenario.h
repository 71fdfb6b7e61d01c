/* A program made of named scenarios. Its first argument picks one, which gets the rest. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "load.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct scenario {
    const char *name;
    void (*run)(void);
    struct scenario *next;
} * scenarios;

static char **arguments;

#define SCENARIO(name)                                                                             \
    void name(void);                                                                               \
    UNPROFILED __attribute__((constructor)) static void list_##name(void)                          \
    {                                                                                              \
        static struct scenario entry = {#name, name, NULL};                                        \
        entry.next = scenarios;                                                                    \
        scenarios = &entry;                                                                        \
    }                                                                                              \
    DISTINCT void name(void)

PART_OF_CALLER long number_argument(int index)
{
    return strtol(arguments[index], NULL, 10);
}

PART_OF_CALLER pthread_t start_thread(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, argument) == 0);
    return thread;
}

PART_OF_CALLER void join_thread(pthread_t thread)
{
    REQUIRE(pthread_join(thread, NULL) == 0);
}

PART_OF_CALLER int status_of(pid_t child)
{
    int status;
    REQUIRE(child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
    return status;
}

/* Tells the test that this point is reached, and waits for its line or the end of its input. */
PART_OF_CALLER void meet_test(void)
{
    char byte;
    REQUIRE(write(STDOUT_FILENO, "ready\n", 6) == 6);
    REQUIRE(read(STDIN_FILENO, &byte, 1) >= 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    arguments = argv + 2;
    struct scenario *chosen = scenarios;
    while (chosen && strcmp(chosen->name, argv[1]) != 0)
        chosen = chosen->next;
    REQUIRE(chosen);
    chosen->run();
    return 0;
}

#endif
