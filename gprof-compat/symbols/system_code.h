/* Code that came with the system or the compiler, which a user does not change. */
#ifndef SYMBOLS_SYSTEM_CODE_H
#define SYMBOLS_SYSTEM_CODE_H

#include "symbols/functions.h"

/* Of a header or a library. */
bool is_system_path(const char *path);

/* Whether it is of the C++ or Rust standard library, wherever it was compiled in, or is a stub or a
 * marker. What stands for a lambda of the user's is not. */
bool is_support_function(const struct function *function);

#endif
