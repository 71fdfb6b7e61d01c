/* Usage: forks CHILDREN
 * One after another, each child leaves at once by _exit. */
#include "bench.h"

#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    for (long left = number_argument(argc, argv, 1); left > 0; left--) {
        pid_t child = fork();
        if (child == 0)
            _exit(0);
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
            errx(1, "a child failed");
    }
}
