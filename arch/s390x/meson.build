arch_sources = files('hit.S', 'hooks.S', 'prepare.c', 'prologue.c', 'vectors.S')
arch_walk_sources = files('follow.c')

# The stubs save no floating-point register. Without this, gcc parks integers in them.
arch_flags = ['-msoft-float']
