arch_sources = files('hit.S', 'hooks.S', 'prepare.c', 'prologue.c', 'vectors.S')

# The stubs save no floating-point register. Without this, gcc parks integers in them.
arch_flags = ['-msoft-float']
