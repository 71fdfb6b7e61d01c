assert(cc.get_define('_CALL_ELF') == '2', 'on POWER, libgmon2 needs the ELFv2 ABI, as in ppc64le')

arch_sources = files('hooks.S', '../generic/hit.c')
arch_walk_sources = files('follow.c')

# With POWER10's PC-relative code, the linker sends the hook's branch through a stub that writes
# over the profiled function's saved TOC pointer.
arch_flags = cc.get_supported_arguments('-mno-pcrel')
