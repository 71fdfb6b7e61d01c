/* arch_call_saving_vectors(function, argument): f0, f2, f4, f6 and v24 to v31 carry arguments. */
#include "../generic/macros.inc"

#define FLOATS 160
#define STATUS (FLOATS + 32)
#define VECTORS (STATUS + 8)
#define FRAME (VECTORS + 128)

.macro MOVE_ALL float, status, vectors
    .irp n, 0, 2, 4, 6
    \float %f\n, FLOATS + \n * 4(%r15)
    .endr
    \status STATUS(%r15)
    larl %r1, s390_has_vectors
    cli 0(%r1), 0
    je 1f
    \vectors %v24, %v31, VECTORS(%r15)
1:
.endm

    .machine z13
    .hidden arch_call_saving_vectors
FUNCTION arch_call_saving_vectors
    stmg %r14, %r15, 112(%r15)
    .cfi_rel_offset %r14, 112
    .cfi_rel_offset %r15, 120
    lay %r15, -FRAME(%r15)
    .cfi_adjust_cfa_offset FRAME
    MOVE_ALL std, stfpc, vstm
    lgr %r1, %r2
    lgr %r2, %r3
    basr %r14, %r1
    MOVE_ALL ld, lfpc, vlm
    lmg %r14, %r15, FRAME + 112(%r15)
    .cfi_adjust_cfa_offset -FRAME
    br %r14
END arch_call_saving_vectors
