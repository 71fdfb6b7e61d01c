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

# test_unwind.py builds these itself. Naming them here gives clang-tidy their include paths.
static_library(
  'unwind-programs',
  files('../../programs/unwind/compare.c', '../../programs/unwind/single_step.c'),
  include_directories: [runtime_includes, include_directories('../../programs')],
  build_by_default: false,
)
