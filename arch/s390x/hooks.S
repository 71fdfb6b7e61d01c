/* The hooks that -pg code calls. */
#include "../generic/macros.inc"

/* A callee's register save area, then r0 to r5 and r14. */
#define SAVE_AREA 160
#define SAVED_R14 (SAVE_AREA + 48)
#define FRAME (SAVE_AREA + 56)

/* Before the prologue the arguments are live, and so is a static chain in r0. */
.macro SAVE
    lay %r15, -FRAME(%r15)
    .cfi_adjust_cfa_offset FRAME
    stmg %r0, %r5, SAVE_AREA(%r15)
    stg %r14, SAVED_R14(%r15)
    .cfi_rel_offset %r0, SAVE_AREA
    .cfi_rel_offset %r14, SAVED_R14
.endm

.macro RESTORE
    lmg %r0, %r5, SAVE_AREA(%r15)
    lg %r14, SAVED_R14(%r15)
    la %r15, FRAME(%r15)
    .cfi_adjust_cfa_offset -FRAME
    .cfi_restore %r0
    .cfi_restore %r14
.endm

/* gcc's. The callee has put its return address at 8(%r15). */
FUNCTION _mcount
    SAVE
    lg %r2, FRAME + 8(%r15)
    lgr %r3, %r14
    brasl %r14, hook_count
    RESTORE
    br %r14
END _mcount

/* -mfentry links through r0, and leaves the caller in r14. */
FUNCTION __fentry__
    .cfi_return_column %r0
    SAVE
    lgr %r2, %r14
    lgr %r3, %r0
    brasl %r14, hook_count
    RESTORE
    lgr %r1, %r0
    br %r1
END __fentry__

/* clang's: an ordinary call after the prologue. */
FUNCTION mcount
    lgr %r2, %r11
    lgr %r3, %r14
    jg hook_count_from_frame
END mcount
