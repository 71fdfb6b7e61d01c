assert(cc.get_define('_CALL_ELF') == '2', 'on POWER, libgmon2 needs the ELFv2 ABI, as in ppc64le')

arch_sources = files('hooks.S', '../generic/hit.c')

arch_flags = []
