runtime_sources += files('left_out.c')

# A port that patches code says so by listing its own part of that.
if is_variable('arch_patch_sources')
  runtime_sources += arch_patch_sources + files(
    'arcs.c',
    'area.c',
    'code.c',
    'hook_switch.c',
    'journal.c',
    'patcher.c',
    'permission.c',
    'planner.c',
    'plans.c',
    'sandbox.c',
    'taps.c',
    'wanted.c',
  )
else
  runtime_sources += files('absent.c')
endif
