arch_sources = files('hooks.S', 'prepare.c', 'prologue.c', 'vectors.S', '../generic/hit.c')

# The stubs save no floating-point register. Without this, gcc parks integers in them.
arch_flags = ['-msoft-float']
