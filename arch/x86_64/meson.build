arch_sources = files('hooks.S', 'prepare.c', 'recover.c', 'vectors.S')
arch_walk_sources = files('../generic/x86_follow.c')

# The stubs save no vector register, so the code behind them may use none.
arch_flags = ['-mgeneral-regs-only', '-fcf-protection=full']

arch_patch_sources = files(
  'hook_call.c',
  'hook_site.c',
  'instruction.c',
  'other_stack.S',
  'prologue.c',
  'round.c',
  'sandbox.S',
  'site.c',
  'stub.c',
  'stub_area.S',
  'stub_parts.c',
  'tap.c',
  'tap_stub.c',
)
