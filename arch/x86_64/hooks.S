/* The hooks that -pg code calls. Every register but the flags is live here.
 *
 * A hit is one flag test, one TLS load, one probe and one increment: 20 instructions, with no
 * lock, atomic or call. Two scratch registers rest in the red zone, which signal frames skip.
 * Nothing is left half done if a handler interrupts or never returns; pair_table.h says why. */
#include "macros.inc"
#include "record/pair_layout.h"

#define SAVED_RAX -8(%rsp)
#define SAVED_RCX -16(%rsp)
#define CALLEE (%rsp)

/* Counts the call and returns, or goes on below with the scratch registers still saved. */
.macro COUNT_KNOWN_ARC caller
    /* Before TLS: a static program runs its IFUNC resolvers without any. */
    cmpb $0, recording(%rip)
    je 3f
    mov %rax, SAVED_RAX
    mov %rcx, SAVED_RCX
    mov this_thread_arcs@gottpoff(%rip), %rcx
    imul $PAIR_HASH_FACTOR, \caller, %eax
    mov %fs:(%rcx), %rcx
    add CALLEE, %eax
    and PAIR_INDEX_MASK(%rcx), %eax
    mov PAIR_INDEX_BUCKETS(%rcx, %rax), %rax
1:  mov \caller, %rcx
    cmp %rcx, PAIR_ENTRY_FIRST(%rax)
    jne 4f
    mov CALLEE, %rcx
    cmp %rcx, PAIR_ENTRY_SECOND(%rax)
    jne 4f
    incq PAIR_ENTRY_COUNT(%rax)
    mov SAVED_RAX, %rax
    mov SAVED_RCX, %rcx
3:  ret
4:  mov PAIR_ENTRY_NEXT(%rax), %rax
    test %rax, %rax
    jnz 1b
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
    COUNT_KNOWN_ARC 8(%rsp)
    /* A nested function has pushed its static chain, and is about to pop it into r10. */
    mov CALLEE, %rcx
    mov 8(%rsp), %rax
    cmpb $0x41, (%rcx)
    jne count_unknown_arc
    cmpb $0x5a, 1(%rcx)
    cmove 16(%rsp), %rax
    jmp count_unknown_arc
END __fentry__

    .globl own_mcount, own_fentry
    .hidden own_mcount, own_fentry
    .set own_mcount, mcount
    .set own_fentry, __fentry__

/* Takes the caller in rax. The C code behind it is built to use no vector register.
 *
 *    8(%rbp)  callee     -8(%rbp)  rcx     -24(%rbp)...  rdx rsi rdi r8 r9 r10 r11
 *     (%rbp)  rbp       -16(%rbp)  rax */
    .type count_unknown_arc, @function
count_unknown_arc:
    .cfi_startproc
    mov SAVED_RAX, %rcx
    ENTER_FRAME
    sub $8, %rsp
    push %rcx
    .irp register, rdx, rsi, rdi, r8, r9, r10, r11
    push %\register
    .endr
    and $-16, %rsp
    mov %rax, %rdi
    mov 8(%rbp), %rsi
    call hook_missed
    lea -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rax, rcx
    pop %\register
    .endr
    LEAVE_FRAME
    ret
END count_unknown_arc
