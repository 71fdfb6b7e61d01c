/* Static probes of the provider gmon2, for debuggers and tracers. Each is one no-op instruction. */
#ifndef GMON2_PROBES_H
#define GMON2_PROBES_H

#if HAS_PROBES

/* Not every tracer can read an argument that is given as a symbol's address. */
#define STAP_SDT_ARG_CONSTRAINT r
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

/* sdt.h would make this symbol hidden, and the archive makes hidden ones local. But tracers
 * misplace every probe that does not share it with those of the program. */
__asm__(".pushsection .stapsdt.base, \"aG\", \"progbits\", .stapsdt.base, comdat\n"
        ".weak _.stapsdt.base\n"
        ".protected _.stapsdt.base\n"
        "_.stapsdt.base: .space 1\n"
        ".popsection");

/* PROBE(name, arguments...) */
#define PROBE(...) STAP_PROBEV(gmon2, __VA_ARGS__)

#else

#define PROBE(...) ((void)0)

#endif

#endif
