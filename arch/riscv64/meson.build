arch_sources = files(
  'atomics.c',
  'hit.c',
  'hooks.S',
  'prologue.c',
  '../generic/conventions.c',
)
arch_walk_sources = files('follow.c', 'instruction.c')

# gcc must not look into arch_syscall for the registers that it keeps.
arch_flags = cc.get_supported_arguments('-fno-ipa-ra')
