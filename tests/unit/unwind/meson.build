test(
  'unwind-damage',
  executable(
    'unwind-damage',
    'damage.c',
    unwind_sources,
    include_directories: runtime_includes,
    dependencies: check_runner,
  ),
)
