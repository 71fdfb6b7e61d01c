# A runtime compiled with -pg would call itself without end. gcc can take that flag back and clang
# cannot. No configure check sees a parent project's global flags, so the build itself must look.
custom_target(
  input: [static_library('canary', 'canary.c', c_args: runtime_flags), 'refuse.ld'],
  output: 'canary.o',
  command: [
    partial_link,
    '-Wl,--wrap=mcount,--wrap=_mcount,--wrap=__fentry__,--wrap=__gnu_mcount_nc',
    '-Wl,--wrap=__cyg_profile_func_enter,--wrap=__sanitizer_cov_trace_pc',
    '-Wl,-T,@INPUT1@,--whole-archive,@INPUT0@',
    '-o',
    '@OUTPUT@',
  ],
  build_by_default: true,
)
