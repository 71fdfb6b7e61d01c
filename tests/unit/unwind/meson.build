# The runtime's own objects, without its interposers. test_unwind.py links this too.
stack_walk = static_library(
  'walk',
  objects: runtime_parts.extract_objects(unwind_sources + loader_sources),
)

unwind_suites = {
  'damage': ['damage.c'],
  'properties': ['properties.c', 'encode.c', 'cache.c', 'expressions.c', 'index.c', 'readers.c', 'rules.c', 'short_stacks.c'],
}
foreach name, sources : unwind_suites
  test(
    'unwind-' + name,
    executable(
      'unwind-' + name,
      sources,
      link_with: [stack_walk, port_parts],
      include_directories: runtime_includes,
      dependencies: [check_runner, dependency('threads')],
    ),
  )
endforeach

# The tests build these themselves. Naming them here gives clang-tidy their include paths.
static_library(
  'unwind-programs',
  files(
    '../../programs/unwind/compare.c',
    '../../programs/unwind/far_ends.c',
    '../../programs/unwind/inferred.c',
    '../../programs/unwind/single_step.c',
    '../../programs/unwind/wild.c',
  ),
  include_directories: [runtime_includes, include_directories('../../programs')],
  build_by_default: false,
)
