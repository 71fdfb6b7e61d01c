/* Writes a seccomp filter, and sets it. */
#ifndef SECCOMP_FILTER_H
#define SECCOMP_FILTER_H

#include "load.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define ON_CALL(name, action)                                                                      \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, action)
#define ALLOW(name) ON_CALL(name, SECCOMP_RET_ALLOW)
#define KILL(name) ON_CALL(name, SECCOMP_RET_KILL_PROCESS)
#define FILTER(...)                                                                                \
    {                                                                                              \
        sizeof((struct sock_filter[]){LOAD_NUMBER, __VA_ARGS__}) / sizeof(struct sock_filter),     \
            (struct sock_filter[])                                                                 \
        {                                                                                          \
            LOAD_NUMBER, __VA_ARGS__                                                               \
        }                                                                                          \
    }

PART_OF_CALLER void filter_by_prctl(const struct sock_fprog *filter)
{
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter) == 0);
}

#endif
