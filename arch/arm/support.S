/* The functions of arch.h. */
#include "../generic/macros.inc"

    .syntax unified
    .arm
    .fpu vfp
    .cfi_sections .debug_frame

    .hidden arch_syscall
FUNCTION arch_syscall
    push {r4-r7}
    .cfi_def_cfa_offset 16
    mov r7, r0
    mov r0, r1
    mov r1, r2
    mov r2, r3
    add ip, sp, #16
    ldm ip, {r3-r5}
    svc #0
    pop {r4-r7}
    .cfi_def_cfa_offset 0
    bx lr
END arch_syscall

/* d0 to d7 carry all floating-point and vector arguments. */
    .hidden arch_call_saving_vectors
FUNCTION arch_call_saving_vectors
    .fnstart
    push {r4, lr}
    .save {r4, lr}
    vpush {d0-d7}
    .pad #64
    .cfi_def_cfa_offset 72
    .cfi_offset r4, -8
    .cfi_offset lr, -4
    vmrs r4, fpscr
    mov r2, r0
    mov r0, r1
    blx r2
    vmsr fpscr, r4
    vpop {d0-d7}
    pop {r4, pc}
    .fnend
END arch_call_saving_vectors

/* Unwind tables name these only to pull in libgcc_s. An unwinder brings its own. */
    .irp routine, __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1
    .hidden \routine
    ALIAS \routine, .
    .endr
    udf #0
