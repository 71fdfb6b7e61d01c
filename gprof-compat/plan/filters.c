#include "plan/filters.h"

#include <glib.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* As the runtime makes them. They may fail, as long as they do not kill. */
static void make_system_calls(void)
{
    enum { PAGE = 4096 };
    prctl(PR_SET_DUMPABLE, 0);
    void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    page = page != MAP_FAILED ? page : NULL;
    mprotect(page, PAGE, PROT_READ | PROT_EXEC);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    syscall(SYS_futex, page, FUTEX_WAKE_OP_PRIVATE, 0, 0, page, 0);
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
    syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
    unshare(CLONE_VM);
    prctl(PR_GET_SECCOMP, 0, 0, 0, 0);

    int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, NULL, 0);
    setsockopt(client, SOL_SOCKET, SO_SNDTIMEO, NULL, 0);
    getsockopt(client, SOL_SOCKET, SO_PEERCRED, NULL, NULL);
    syscall(SYS_connect, client, NULL, 0);
    send(client, "", 0, MSG_NOSIGNAL);
    syscall(SYS_recvfrom, client, NULL, 0, MSG_NOSIGNAL, NULL, NULL);
}

unsigned filters_known_harmless(void)
{
    static const char FIELD[] = "\nSeccomp_filters:";
    g_autofree char *status = NULL;
    const char *field = g_file_get_contents("/proc/self/status", &status, NULL, NULL)
                            ? strstr(status, FIELD)
                            : NULL;
    unsigned filters = field ? strtoul(field + strlen(FIELD), NULL, 10) : 0;
    if (!filters)
        return 0;
    /* If SIGCHLD is ignored, there is no status to wait for. */
    struct sigaction before;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
    int ending = -1;
    pid_t child = fork();
    if (child == 0) {
        make_system_calls();
        _exit(0);
    }
    if (child > 0)
        waitpid(child, &ending, 0);
    sigaction(SIGCHLD, &before, NULL);
    return ending == 0 ? filters : 0;
}
