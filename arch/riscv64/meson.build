arch_sources = files(
  'atomics.c',
  'epilogue.c',
  'hit.c',
  'hooks.S',
  'instruction.c',
  'prologue.c',
  '../generic/conventions.c',
)

arch_flags = []
