arch_sources = files('hooks.S')
arch_walk_sources = files('windows.c')

arch_flags = []
