/* The linker evaluates a PROVIDE only if something refers to its name. */
PROVIDE(__wrap_mcount = ASSERT(0, "libgmon2 itself must not be compiled with -pg: give that flag to your own targets, not to the whole build"));
PROVIDE(__wrap__mcount = __wrap_mcount);
PROVIDE(__wrap___fentry__ = __wrap_mcount);
