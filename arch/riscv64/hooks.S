/* The hook that -pg code calls. It is an ordinary call, with two conventions. */
#include "../generic/macros.inc"

FUNCTION _mcount
    mv a1, ra
    addi a2, s0, -8
    xor a3, a2, sp
    tail hook_count_either_way
END _mcount
ALIAS mcount, _mcount
