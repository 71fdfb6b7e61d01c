/* The hooks that -pg code calls. Every register but the flags is live here. */
#include "../generic/macros.inc"

#include <cet.h> /* emits the CET note under -fcf-protection */

#define POP_ECX 0x59

/*  4(%ebp)  callee     -4(%ebp)...  eax ecx edx
 *   (%ebp)  the callee's ebp */
.macro BEGIN_HOOK
    _CET_ENDBR
    push %ebp
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset %ebp, 0
    mov %esp, %ebp
    .cfi_def_cfa_register %ebp
    push %eax
    push %ecx
    push %edx
    and $-16, %esp
    sub $8, %esp
.endm

/* Takes the callee in eax. */
.macro COUNT_AND_RETURN caller
    push %eax
    push \caller
    call hook_count
    mov -4(%ebp), %eax
    mov -8(%ebp), %ecx
    mov -12(%ebp), %edx
    leave
    .cfi_def_cfa %esp, 4
    .cfi_restore %ebp
    ret
.endm

/* Called after the prologue, so the caller's address is in the frame. */
FUNCTION mcount
    BEGIN_HOOK
    mov 4(%ebp), %eax
    mov (%ebp), %ecx
    COUNT_AND_RETURN 4(%ecx)
END mcount
ALIAS _mcount, mcount

/* Called before the prologue. */
FUNCTION __fentry__
    BEGIN_HOOK
    mov 4(%ebp), %eax
    mov 8(%ebp), %ecx
    /* A nested function has pushed its static chain, and is about to pop it. */
    cmpb $POP_ECX, (%eax)
    cmove 12(%ebp), %ecx
    COUNT_AND_RETURN %ecx
END __fentry__
