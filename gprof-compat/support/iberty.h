/* libiberty, from wherever this system keeps its headers. demangle.h brings in the rest. */
#ifndef SUPPORT_IBERTY_H
#define SUPPORT_IBERTY_H

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#include <libiberty/objalloc.h>
#else
#include <demangle.h>
#include <objalloc.h>
#endif

#endif
