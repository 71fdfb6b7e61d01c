/* The hooks that -pg code calls, from ARM or Thumb. */
#include "../generic/macros.inc"

#define THUMB_BIT 1

    .syntax unified
    .arm
    .cfi_sections .debug_frame

/* gcc's. The callee has pushed its return address, and expects it back in lr. The arguments are
 * live, ip is free, and the stack may be any multiple of 4. */
FUNCTION __gnu_mcount_nc
    .cfi_def_cfa_offset 4
    push {r0-r4, lr}
    .cfi_def_cfa_offset 28
    .cfi_offset r4, -12
    .cfi_offset lr, -8
    mov r4, sp
    .cfi_def_cfa_register r4
    bic sp, r4, #7
    ldr r0, [r4, #24]
    bic r0, r0, #THUMB_BIT
    bic r1, lr, #THUMB_BIT
    bl hook_count
    mov sp, r4
    pop {r0-r4, ip, lr}
    .cfi_def_cfa sp, 0
    .cfi_restore r4
    .cfi_register lr, ip
    bx ip
END __gnu_mcount_nc

/* clang's: an ordinary call. The frame pointer is r7 in Thumb code and r11 in ARM code. */
FUNCTION mcount
    tst lr, #THUMB_BIT
    ldrne r0, [r7, #4]
    ldreq r0, [r11, #4]
    bic r0, r0, #THUMB_BIT
    bic r1, lr, #THUMB_BIT
    b hook_count
END mcount
