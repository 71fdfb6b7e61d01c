arch_sources = files(
  'atomics.c',
  'epilogue.c',
  'hit.c',
  'hooks.S',
  'instruction.c',
  'prologue.c',
  '../generic/conventions.c',
)

# gcc must not look into arch_syscall for the registers that it keeps.
arch_flags = cc.get_supported_arguments('-fno-ipa-ra')
