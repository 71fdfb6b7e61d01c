/* A child that closes its streams, leaves the directory and, given a user ID, becomes that user.
 * With "kill" it dies without a chance to write. */
#include "load.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

EMPTY_FUNCTION(in_parent)
EMPTY_FUNCTION(in_child)

static int serve(const char *how)
{
    if (strcmp(how, "kill") == 0) {
        spin_ms(300);
        raise(SIGKILL);
    }
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        close(descriptor);
    long user = strtol(how, NULL, 10);
    if (chdir("/") != 0 || (user && (setgid(user) != 0 || setuid(user) != 0)))
        return 1;
    call_times(in_child, 20);
    return 0;
}

int main(int argc, char **argv)
{
    pid_t child = fork();
    if (child == 0)
        return serve(argc > 1 ? argv[1] : "");
    int status = 0;
    waitpid(child, &status, 0);
    call_times(in_parent, 3);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}
