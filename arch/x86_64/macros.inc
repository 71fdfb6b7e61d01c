/* Shared by the assembly files. */
#include <cet.h> /* emits the CET note under -fcf-protection */

.macro FUNCTION name
    .globl \name
    .type \name, @function
    .p2align 6
\name:
    .cfi_startproc
    _CET_ENDBR
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro ENTER_FRAME
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
.endm

.macro LEAVE_FRAME
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
.endm

.section .note.GNU-stack, "", @progbits
