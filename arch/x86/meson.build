arch_sources = files('atomics.c', 'hooks.S', 'syscall.S', 'vectors.c')
arch_walk_sources = files('../generic/x86_follow.c')

# The stubs save no floating-point or vector register, so the code behind them may use none.
arch_flags = ['-mgeneral-regs-only', '-fcf-protection=full']
