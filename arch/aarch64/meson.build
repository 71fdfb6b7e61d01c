arch_sources = files('hooks.S', 'prologue.c', '../generic/conventions.c')

arch_flags = ['-mbranch-protection=standard', '-mno-outline-atomics']
