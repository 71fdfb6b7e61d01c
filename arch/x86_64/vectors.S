/* arch_call_saving_vectors(function, argument) */
#include "macros.inc"

/* x87, SSE, AVX and AVX-512. AMX tiles never carry arguments, and would take 8 KiB more. */
#define SAVED_COMPONENTS 0xe7
#define SAVE_AREA_SIZE 2688
#define SAVE_HEADER 512

    .text
    .hidden arch_call_saving_vectors
FUNCTION arch_call_saving_vectors
    ENTER_FRAME
    sub $SAVE_AREA_SIZE, %rsp
    and $-64, %rsp
    mov %rdi, %rcx
    mov %rsi, %rdi
    cmpb $0, x86_has_xsave(%rip)
    jne 1f
    fxsave64 (%rsp)
    call *%rcx
    fxrstor64 (%rsp)
    jmp 2f
1:  xor %edx, %edx
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, SAVE_HEADER + \offset(%rsp)
    .endr
    mov $SAVED_COMPONENTS, %eax
    xsave64 (%rsp)
    call *%rcx
    xor %edx, %edx
    mov $SAVED_COMPONENTS, %eax
    xrstor64 (%rsp)
2:  LEAVE_FRAME
    ret
END arch_call_saving_vectors
