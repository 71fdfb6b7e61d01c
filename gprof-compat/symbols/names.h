/* The names that people know functions by. Every result is the caller's to free. */
#ifndef SYMBOLS_NAMES_H
#define SYMBOLS_NAMES_H

#include "symbols/functions.h"

/* In the older of Rust's two schemes, a symbol looks like C++ and ends with a hash. */
bool is_rust_symbol(const char *symbol);

/* Demangled, in full. */
char *function_name(const struct function *function);

/* With no template arguments, parameters or unit: "std::vector<>::push_back". */
char *function_bare_name(const struct function *function);

/* With its parameters and whole template arguments, but no return type or unit. */
char *function_signature(const struct function *function);

/* With template arguments, and without parameters. */
char *function_qualified_name(const struct function *function);

/* A quick guess at whether the name with its parameters can be as narrow as that. */
bool parameters_may_fit(const struct function *function, size_t width);

/* Printable. Leaves out C++ template arguments, then parameters, if it is wider than width. */
char *function_short_name(const struct function *function, size_t width);

/* Whether name is any form of the function's name, or that of the function it was cloned from. */
bool function_is_named(const struct function *function, const char *name);

/* The symbol without what a compiler adds or renumbers from one build to the next. */
char *function_stable_symbol(const struct function *function);

/* The full name without any number that a compiler gave it, as to a lambda or an OpenMP region.
 * Several functions may share it. */
char *function_unnumbered_name(const struct function *function);

#endif
