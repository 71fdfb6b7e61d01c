/* The hook that -pg code calls. It is an ordinary call, made after the prologue has stored the
 * return address in the caller's frame. */
#include "../generic/macros.inc"

#define SAVED_LINK_REGISTER 16

    .abiversion 2
FUNCTION _mcount
    addis %r2, %r12, .TOC. - _mcount@ha
    addi %r2, %r2, .TOC. - _mcount@l
    .localentry _mcount, . - _mcount
    ld %r3, 0(%r1)
    ld %r3, SAVED_LINK_REGISTER(%r3)
    mflr %r4
    b hook_count
END _mcount
