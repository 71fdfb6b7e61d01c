/* Usage: old_kernel PROGRAM...
 * Runs the program without the system calls that came after Linux 4.18, whose last was rseq. */
#include "seccomp_filter.h"

#include <errno.h>
#include <unistd.h>

int main(int count, char **words)
{
    REQUIRE(count > 1);
    struct sock_fprog filter = FILTER(BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, __NR_rseq, 0, 1),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                                      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    filter_by_prctl(&filter);
    return execv(words[1], words + 1);
}
