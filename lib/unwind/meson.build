unwind_sources = files(
  'cache.c',
  'entry.c',
  'executable.c',
  'expression.c',
  'index.c',
  'memory.c',
  'modules.c',
  'reader.c',
  'rules.c',
  'sections.c',
  'stubs.c',
  'walk.c',
)
