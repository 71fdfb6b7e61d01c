/* C++ lambdas, which have numbers for names, and the templates that are made for them. */
#ifndef SYMBOLS_LAMBDAS_H
#define SYMBOLS_LAMBDAS_H

#include "symbols/lines.h"

enum lambda_role {
    NO_LAMBDA,
    LAMBDA_BODY,
    LAMBDA_INVOKER, /* does nothing but call one, as for a std::function or std::thread */
    LAMBDA_USER,    /* any other template that was made for one */
};

enum lambda_role lambda_role(const struct function *function);

/* Whether it is an inlined lambda, or a local class's operator(), that the debug information gives
 * no other name. */
bool is_nameless_call_operator(const struct function *function);

/* The lambda's type, such as "main::{lambda(int)#2}"; NULL if there is none. */
const char *lambda_type(const struct function *function);

/* The function that the lambda is written in; NULL if it is not known. The caller frees it. */
char *lambda_scope(const struct function *function);

/* Where the lambda is written, if its code is in this function. Else the file is NULL. */
struct frame lambda_place(const struct function *function);

/* Where the user wrote it: its declaration or, for an invoker, the lambda that it holds. */
struct frame function_origin(const struct function *function);

#endif
