/* The hooks that -pg code calls. Every register but the flags is live here.
 *
 * A hit is one flag test, one TLS load, one probe and one increment: 23 instructions, with no
 * lock, atomic or call. Nothing is left half done if a handler interrupts or never returns;
 * pair_table.h says why. Every 1024th hit on an arc tells the patcher.
 *
 * What costs most is each further 64-byte line of code, or taken branch. So the path for "off" has
 * neither, and the one branch that a hit takes leads to a line which holds all the rest. */
#include "macros.inc"
#include "record/pair_layout.h"

/* With the two scratch registers pushed. */
#define CALLEE 16(%rsp)

/* Counts the call and returns, or goes on below with rax and rcx still pushed. */
.macro COUNT_KNOWN_ARC caller, callee=16(%rsp), when_busy=patcher_note_busy_arc, prepare=
    /* Before TLS: a static program runs its IFUNC resolvers without any. */
    cmpb $0, hook_gate(%rip)
    jne 1f
    ret
    .p2align 6
1:  push %rax
    .cfi_adjust_cfa_offset 8
    push %rcx
    .cfi_adjust_cfa_offset 8
    \prepare
    mov this_thread_arcs@gottpoff(%rip), %rcx
    imul $PAIR_HASH_FACTOR, \caller, %eax
    mov %fs:(%rcx), %rcx
    add \callee, %eax
    and PAIR_INDEX_MASK(%rcx), %eax
    mov PAIR_INDEX_BUCKETS(%rcx, %rax), %rax
2:  mov \caller, %rcx
    cmp %rcx, PAIR_ENTRY_FIRST(%rax)
    jne 3f
    mov \callee, %rcx
    cmp %rcx, PAIR_ENTRY_SECOND(%rax)
    jne 3f
    incq PAIR_ENTRY_COUNT(%rax)
    cmpb $0, PAIR_ENTRY_COUNT(%rax)
    je 4f
5:  pop %rcx
    .cfi_adjust_cfa_offset -8
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
    .cfi_adjust_cfa_offset 16
4:  testb $3, PAIR_ENTRY_COUNT + 1(%rax)
    jnz 5b
    mov PAIR_ENTRY_FIRST(%rax), %rax
    lea \when_busy(%rip), %rcx
    jmp call_with_arc
3:  mov PAIR_ENTRY_NEXT(%rax), %rax
    test %rax, %rax
    jnz 2b
.endm

    .text

/* Called after the prologue, so the caller's address is in the frame. */
FUNCTION mcount
    COUNT_KNOWN_ARC 8(%rbp)
    mov 8(%rbp), %rax
    jmp count_unknown_arc
END mcount
    .globl _mcount
    .set _mcount, mcount

/* Called before the prologue. */
FUNCTION __fentry__
    COUNT_KNOWN_ARC 24(%rsp)
    /* A nested function has pushed its static chain, and is about to pop it into r10. */
    mov CALLEE, %rcx
    mov 24(%rsp), %rax
    cmpb $0x41, (%rcx)
    jne count_unknown_arc
    cmpb $0x5a, 1(%rcx)
    cmove 32(%rsp), %rax
    jmp count_unknown_arc
END __fentry__

/* Called by a tap's stub, which keeps the callee in front of its code. From the return address,
 * that is back over the call's 6 bytes and two words. */
#define STORED_CALLEE -22
.macro FETCH_CALLEE
    mov CALLEE, %rcx
    mov STORED_CALLEE(%rcx), %rcx
    mov %rcx, -8(%rsp)
.endm

    .hidden tap_hook
FUNCTION tap_hook
    COUNT_KNOWN_ARC 24(%rsp), -8(%rsp), tap_is_busy, FETCH_CALLEE
    mov 24(%rsp), %rax
    lea tap_missed(%rip), %rcx
    jmp call_with_arc
END tap_hook

.macro WITH_STORED_CALLEE name, function
\name:
    .cfi_startproc
    _CET_ENDBR
    mov STORED_CALLEE(%rsi), %rsi
    jmp \function
    .cfi_endproc
.endm
WITH_STORED_CALLEE tap_is_busy, patcher_note_busy_arc
WITH_STORED_CALLEE tap_missed, hook_missed

    .globl own_mcount, own_fentry
    .hidden own_mcount, own_fentry
    .set own_mcount, mcount
    .set own_fentry, __fentry__

/* Both take the caller in rax, and the second a C function in rcx. That code is built to use no
 * vector register.
 *
 *   24(%rbp)  callee     8(%rbp)  rcx     -8(%rbp)...  rdx rsi rdi r8 r9 r10 r11
 *   16(%rbp)  rax         (%rbp)  rbp */
    .type count_unknown_arc, @function
count_unknown_arc:
    .cfi_startproc
    .cfi_adjust_cfa_offset 16
    lea hook_missed(%rip), %rcx
call_with_arc:
    ENTER_FRAME
    .irp register, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    and $-16, %rsp
    mov %rax, %rdi
    mov 24(%rbp), %rsi
    call *%rcx
    lea -56(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx
    pop %\register
    .endr
    leave
    .cfi_def_cfa %rsp, 24
    .cfi_restore %rbp
    pop %rcx
    .cfi_adjust_cfa_offset -8
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
END count_unknown_arc

/* Where arch_leave_faulting_hook sends a probe. All the code above it belongs to the hooks. */
    .hidden leave_hook
FUNCTION leave_hook
    .cfi_adjust_cfa_offset 16
    pop %rcx
    .cfi_adjust_cfa_offset -8
    pop %rax
    .cfi_adjust_cfa_offset -8
    ret
END leave_hook
