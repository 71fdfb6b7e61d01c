/* arch_syscall(number, a, b, c, d, e, f) takes more registers than a compiler can spare. */
#include "../generic/macros.inc"

#include <cet.h>

    .hidden arch_syscall
FUNCTION arch_syscall
    .irp register, ebx, esi, edi, ebp
    push %\register
    .cfi_adjust_cfa_offset 4
    .cfi_rel_offset %\register, 0
    .endr
    .set .Largument, 20
    .irp register, eax, ebx, ecx, edx, esi, edi, ebp
    mov .Largument(%esp), %\register
    .set .Largument, .Largument + 4
    .endr
    int $0x80
    .irp register, ebp, edi, esi, ebx
    pop %\register
    .cfi_adjust_cfa_offset -4
    .cfi_restore %\register
    .endr
    ret
END arch_syscall
