/* Replaces itself with scenario_arguments[1], by the exec function that scenario_arguments[0]
 * names. */
#include "process.h"

#include <fcntl.h>
#include <signal.h>

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(after_failure)

DISTINCT int replace(void)
{
    const char *how = scenario_arguments[0];
    const char *path = scenario_arguments[1];
    char *words[] = {"next", "one", "two words", NULL};
    char *environment[] = {"MARK=given", NULL};
    if (strcmp(how, "execl") == 0)
        return execl(path, words[0], words[1], words[2], NULL);
    if (strcmp(how, "execle") == 0)
        return execle(path, words[0], words[1], words[2], NULL, environment);
    if (strcmp(how, "execlp") == 0)
        return execlp(path, words[0], words[1], words[2], NULL);
    if (strcmp(how, "execv") == 0)
        return execv(path, words);
    if (strcmp(how, "execve") == 0)
        return execve(path, words, environment);
    if (strcmp(how, "execvp") == 0)
        return execvp(path, words);
    if (strcmp(how, "execvpe") == 0)
        return execvpe(path, words, environment);
    if (strcmp(how, "execveat") == 0)
        return execveat(AT_FDCWD, path, words, environment, 0);
    REQUIRE(strcmp(how, "fexecve") == 0);
    return fexecve(open(path, O_RDONLY | O_CLOEXEC), words, environment);
}

SCENARIO(succeeds)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGHUP, SIG_IGN);
    call_times(leaf, 1000);
    REQUIRE(replace() == 0);
}

static void *succeed_in_thread(void *unused)
{
    succeeds();
    return unused;
}

SCENARIO(succeeds_in_thread)
{
    join_thread(start_thread(succeed_in_thread, NULL));
}

SCENARIO(fails)
{
    for (int i = 0; i < 2; i++) {
        call_times(leaf, 500);
        int result = replace();
        printf("%d %s\n", result, strerrorname_np(errno));
    }
    call_times(after_failure, 70);
}

SCENARIO(fails_and_spins)
{
    spin_ms(80);
    REQUIRE(replace() == -1);
    spin_ms(120);
}

SCENARIO(fails_in_parent_and_child)
{
    pid_t child = fork();
    fails();
    REQUIRE(child == 0 || status_of(child) == 0);
}

SCENARIO(becomes_itself)
{
    call_times(leaf, 1000);
    execl("/proc/self/exe", "prog", "second_image", NULL);
}

SCENARIO(second_image)
{
    call_times(leaf, 7);
}

SCENARIO_MAIN
