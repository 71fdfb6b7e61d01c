#include "errors.h"
#include "os/compiler.h"
#include "os/kernel.h"
#include "process/ending.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static _Noreturn void write_and_exit(int status)
{
    ending_without_cleanup();
    for (;;)
        KERNEL_CALL(SYS_exit_group, status);
}

INTERPOSER _Noreturn void _exit(int status)
{
    write_and_exit(status);
}

INTERPOSER _Noreturn void _Exit(int status)
{
    write_and_exit(status);
}

/* libc's own ends the parent without passing our _exit. */
INTERPOSER int daemon(int keep_directory, int keep_descriptors)
{
    pid_t child = fork();
    if (child > 0)
        write_and_exit(0);
    if (child < 0 || setsid() < 0)
        return -1;
    if (!keep_directory)
        KERNEL_CALL(SYS_chdir, "/");
    if (keep_descriptors)
        return 0;
    int null = KERNEL_CALL(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
    if (null < 0)
        return with_errno(null);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        dup2(null, standard);
    if (null > STDERR_FILENO)
        KERNEL_CALL(SYS_close, null);
    return 0;
}
