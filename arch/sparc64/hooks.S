/* The hook that -pg code calls. It is an ordinary call, made after the callee's `save`. Both
 * addresses are those of call instructions, as __builtin_return_address gives them. */
#include "../generic/macros.inc"

FUNCTION _mcount
    mov %i7, %o0
    ba hook_count
     mov %o7, %o1
END _mcount
ALIAS mcount, _mcount
