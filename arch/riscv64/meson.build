arch_sources = files('hit.c', 'hooks.S', 'prologue.c', '../generic/conventions.c')

arch_flags = []
