/* x86-64 routines without unwind data, or with wrong data. Each counts its argument down to 0. */
.macro routine name
    .globl \name
    .type \name, @function
\name:
.endm

.macro count_down
1:  dec %rdi
    jnz 1b
.endm

/* A way to the return that cannot be followed. */
.macro hidden_jump
    lea 2f(%rip), %rax
    jmp *%rax
    ud2
2:
.endm

    .text
routine pushes
    push %rbx
    push %rbp
    sub $1000, %rsp
    xor %ebp, %ebp
    count_down
    add $1000, %rsp
    pop %rbp
    pop %rbx
    ret

routine hidden_leaf
    count_down
    hidden_jump
    ret

routine hidden_with_frame_pointer
    push %rbp
    mov %rsp, %rbp
    push $0
    count_down
    hidden_jump
    leave
    ret

/* On the top of its stack lies an address of code that follows no call. */
routine hidden_with_decoy
    push %rbp
    xor %ebp, %ebp
    lea hidden_leaf+3(%rip), %rax
    push %rax
    count_down
    hidden_jump
    pop %rax
    pop %rbp
    ret

/* The frame pointer is still its caller's, and so leads past the caller. */
routine hidden_without_frame
    push $0
    count_down
    hidden_jump
    pop %rax
    ret

/* Its third argument stands for what a call that is over has left on the stack. */
routine hidden_over_old_return
    push %rdx
    count_down
    hidden_jump
    pop %rax
    ret

routine wrongly_described
    .cfi_startproc
    push $1
    count_down
    pop %rax
    ret
    .cfi_endproc

/* The program copies this to memory of its own. It calls its second argument. */
routine to_be_copied
    push %rbp
    mov %rsp, %rbp
    call *%rsi
    hidden_jump
    pop %rbp
    ret

/* Copied too. Like Java's interpreter, it enters its own frames by a push and a jump. */
routine to_be_copied_interpreter
    mov $3, %ecx
1:  push %rbp
    mov %rsp, %rbp
    dec %ecx
    jz 3f
    lea 4f(%rip), %rax
    push %rax
    jmp 1b
3:  call *%rsi
    .fill 8, 1, 0x90
4:  hidden_jump
    pop %rbp
    ret

    .fill 64, 1, 0xcc /* the program copies that much */

    .section .note.GNU-stack, "", @progbits
