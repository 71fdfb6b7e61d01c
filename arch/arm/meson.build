arch_sources = files('hit.S', 'hooks.S', 'support.S')
arch_walk_sources = files('exidx.c', 'follow.c', 'rules.c')

# The stubs save no floating-point register, so the code behind them may use none. They also clear
# the Thumb bit of a return address, so the runtime's own, which it compares, must not have it.
arch_flags = ['-marm', cc.get_id() == 'clang' ? '-mno-implicit-float' : '-mgeneral-regs-only']

# gcc would then refuse the inline atof in glibc's headers.
arch_flags += '-D__NO_INLINE__'
