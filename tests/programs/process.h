/* For test programs that deal with other processes: their children, or the test itself. */
#ifndef PROCESS_H
#define PROCESS_H

#include "load.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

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

#endif
