/* Shared by the ports' assembly files. */

.macro FUNCTION name
    .text
    .globl \name
    .type \name, STT_FUNC
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro END name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro ALIAS name, function
    .globl \name
    .set \name, \function
.endm

.section .note.GNU-stack, "", %progbits
