arch_sources = files('hooks.S')

arch_flags = []
