arch_sources = files('hooks.S', '../generic/hit.c')

arch_flags = []
