#include "watch/refusal.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/messages.h"
#include "support/text.h"

#define WITH_CAPABILITY "run gmon2 with CAP_SYS_PTRACE, as root has outside containers"

static long ptrace_scope(void)
{
    g_autofree char *text = NULL;
    g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL);
    return text ? strtol(text, NULL, 10) : 0;
}

static const char *cause_and_remedy(struct task_id task)
{
    enum { ANCESTORS_ONLY = 1, ADMINISTRATORS_ONLY, NOBODY };
    struct stat folder, file;
    if (stat(task_path(task, "").text, &folder) != 0 ||
        stat(task_path(task, "syscall").text, &file) != 0)
        return "/proc has no 'syscall' file for it, as in gVisor; record on Linux itself";
    if (ptrace_scope() == NOBODY)
        return "kernel.yama.ptrace_scope is 3; set it to 1 in /etc/sysctl.d, and restart the "
               "machine";
    if (folder.st_uid != geteuid())
        return "it runs as another user; record as that user, or " WITH_CAPABILITY;
    if (file.st_uid != geteuid())
        return "it is not dumpable, as after prctl(PR_SET_DUMPABLE, 0) or a change of user; "
               "switch that off in the program, or " WITH_CAPABILITY;
    if (ptrace_scope() == ADMINISTRATORS_ONLY)
        return "kernel.yama.ptrace_scope is 2; set it to 1, or " WITH_CAPABILITY;
    if (ptrace_scope() == ANCESTORS_ONLY)
        return "kernel.yama.ptrace_scope is 1, which shows a process to its ancestors alone; have "
               "'gmon2 record' start it, set that to 0, or " WITH_CAPABILITY;
    return "it is not dumpable, has capabilities that gmon2 lacks, or a seccomp filter, SELinux or "
           "AppArmor forbids ptrace and process_vm_readv; allow those, or " WITH_CAPABILITY;
}

void explain_refusal(struct task_id task)
{
    char name[32];
    task_read(task, "comm", name, sizeof name);
    g_autofree char *printable = text_printable(g_strchomp(name));
    note("warning: cannot see where %s (%d) waits: %s. Its CPU time is still recorded", printable,
         task.process, cause_and_remedy(task));
}
