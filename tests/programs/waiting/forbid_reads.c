/* Runs a command as some containers would: process_vm_readv fails with ERROR. */
#include "seccomp_filter.h"

#include <errno.h>
#include <unistd.h>

#ifndef ERROR
#define ERROR EPERM
#endif

int main(int count, char **words)
{
    REQUIRE(count > 1);
    struct sock_fprog filter = FILTER(ON_CALL(process_vm_readv, SECCOMP_RET_ERRNO | ERROR),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    filter_by_prctl(&filter);
    return execv(words[1], words + 1);
}
