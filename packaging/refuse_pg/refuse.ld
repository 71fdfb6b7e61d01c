/* The linker evaluates a PROVIDE only if something refers to its name. */
PROVIDE(__wrap_mcount = ASSERT(0, "libgmon2 itself must not be compiled with -pg or other instrumentation: give such flags to your own targets, not to the whole build"));
PROVIDE(__wrap__mcount = __wrap_mcount);
PROVIDE(__wrap___fentry__ = __wrap_mcount);
PROVIDE(__wrap___gnu_mcount_nc = __wrap_mcount);
PROVIDE(__wrap___cyg_profile_func_enter = __wrap_mcount);
PROVIDE(__wrap___sanitizer_cov_trace_pc = __wrap_mcount);
