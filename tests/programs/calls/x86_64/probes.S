/* void probe_HOOK(const struct registers *before, struct registers *after, void *caller,
 *                 long stack_offset)
 * Loads every register from before, calls the hook as a profiled function called from caller would,
 * with the stack pointer stack_offset below a multiple of 64, and stores every register in after.
 * struct registers is in clobbers.c. */
#define GENERAL rax, rbx, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
#define VECTORS_AT 128

.macro each_vector operation, base, load
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .if \load
    \operation VECTORS_AT + 64 * \n(%rdi), %\base\n
    .else
    \operation %\base\n, VECTORS_AT + 64 * \n(%rdi)
    .endif
    .endr
.endm

.macro move_vectors load
    cmpl $32, vector_bytes(%rip)
    jb 1f
    je 2f
    each_vector vmovups, zmm, \load
    jmp 3f
1:  each_vector movups, xmm, \load
    jmp 3f
2:  each_vector vmovups, ymm, \load
3:
.endm

/* The frame holds: the caller, above it a frame record that ends in the caller, the address of
 * after, and the old stack pointer. A hook that moves %rsp or %rbp, or writes here, is caught. */
.macro probe hook
    .globl probe_\hook
    .type probe_\hook, @function
probe_\hook:
    .irp register, rbx, rbp, r12, r13, r14, r15
    push %\register
    .endr
    mov %rsp, %rax
    sub $64, %rsp
    and $-64, %rsp
    sub %rcx, %rsp
    mov %rdx, (%rsp)
    lea 8(%rsp), %rbp
    movq $0, (%rbp)
    mov %rdx, 8(%rbp)
    mov %rsi, 24(%rsp)
    mov %rax, 32(%rsp)

    move_vectors 1
    mov %rdi, %r15
    .set offset, 0
    .irp register, GENERAL
    mov offset(%r15), %\register
    .set offset, offset + 8
    .endr

    call *\hook@GOTPCREL(%rip)

    xchg %rbp, 24(%rsp)
    .set offset, 0
    .irp register, GENERAL
    mov %\register, offset(%rbp)
    .set offset, offset + 8
    .endr
    mov %rbp, %rdi
    move_vectors 0

    lea 8(%rsp), %rax
    sub 24(%rsp), %rax
    mov (%rsp), %rdx
    xor 16(%rsp), %rdx
    or %rdx, %rax
    or 8(%rsp), %rax
    mov %rax, offset(%rdi)

    mov 32(%rsp), %rsp
    .irp register, r15, r14, r13, r12, rbp, rbx
    pop %\register
    .endr
    ret
    .size probe_\hook, . - probe_\hook
.endm

    .text
    probe mcount
    probe _mcount
    probe __fentry__
    probe careless_hook

/* Shows that the harness notices. */
careless_hook:
    xor %r11d, %r11d
    pxor %xmm9, %xmm9
    ret

/* Each byte stands for a call site. */
    .globl call_sites
    .type call_sites, @function
call_sites:
    .skip 1 << 16, 0x90
    .size call_sites, . - call_sites

    .section .note.GNU-stack, "", @progbits
