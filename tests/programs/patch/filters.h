/* Ways for a test program to lock itself in. */
#ifndef FILTERS_H
#define FILTERS_H

#include "load.h"
#include "seccomp_filter.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The list of docs/signals.md in release 0.1.0, and what ends a thread or a process. */
__attribute__((unused)) static const struct sock_fprog documented_filter =
    FILTER(ALLOW(getpid), ALLOW(gettid), ALLOW(rt_sigprocmask), ALLOW(mmap), ALLOW(munmap),
           ALLOW(clock_gettime), ALLOW(futex), ALLOW(nanosleep), ALLOW(rt_sigreturn), ALLOW(prctl),
           ALLOW(tgkill), ALLOW(sigaltstack), ALLOW(timer_create), ALLOW(timer_settime),
           ALLOW(timer_delete), ALLOW(ppoll), ALLOW(statx), ALLOW(openat), ALLOW(read),
           ALLOW(write), ALLOW(close), ALLOW(fchmod), ALLOW(flock), ALLOW(linkat), ALLOW(renameat),
           ALLOW(unlinkat), ALLOW(rt_sigpending), ALLOW(mremap), ALLOW(fcntl), ALLOW(getcwd),
           ALLOW(uname), ALLOW(prlimit64), ALLOW(lseek), ALLOW(ftruncate), ALLOW(rt_sigtimedwait),
           ALLOW(rt_sigaction), ALLOW(rt_tgsigqueueinfo), ALLOW(madvise), ALLOW(exit),
           ALLOW(exit_group), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS));

/* Even asking whether there is a filter is deadly. */
__attribute__((unused)) static const struct sock_fprog filter_without_prctl =
    FILTER(KILL(prctl), KILL(mprotect), KILL(membarrier), KILL(unshare),
           BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));

/* As a container's is to this runtime. */
__attribute__((unused)) static const struct sock_fprog mild_filter =
    FILTER(KILL(reboot), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));

PART_OF_CALLER void filter_all_threads(const struct sock_fprog *filter)
{
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, filter) == 0);
}

PART_OF_CALLER long inline_syscall(long number, long first, long second, const void *third)
{
    register long fourth __asm__("r10") = 0, fifth __asm__("r8") = 0;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third), "r"(fourth), "r"(fifth)
                     : "rcx", "r11", "memory");
    return number;
}

PART_OF_CALLER void filter_without_libc(const struct sock_fprog *filter)
{
    REQUIRE(inline_syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, NULL) == 0);
    REQUIRE(
        !inline_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, filter));
}

enum { KERNEL_LACKS_IT = 77 };

PART_OF_CALLER void deny_write_and_execute(void)
{
    enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 };
    if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0) != 0)
        _exit(KERNEL_LACKS_IT);
}

extern const unsigned char __executable_start[], _init[], etext[];

PART_OF_CALLER void *first_page_of_code(void)
{
    return (void *)((uintptr_t)_init & -4096UL);
}

PART_OF_CALLER size_t size_of_code(void)
{
    return (uintptr_t)etext - (uintptr_t)first_page_of_code();
}

PART_OF_CALLER void seal_code(void)
{
    enum { MSEAL = 462 };
    if (syscall(MSEAL, first_page_of_code(), size_of_code(), 0) != 0)
        _exit(KERNEL_LACKS_IT);
}

PART_OF_CALLER void make_code_writable(void)
{
    REQUIRE(!mprotect(first_page_of_code(), size_of_code(), PROT_READ | PROT_WRITE | PROT_EXEC));
}

#endif
