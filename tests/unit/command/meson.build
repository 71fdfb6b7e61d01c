if not command_is_built
  subdir_done()
endif

test(
  'command-names',
  executable('command-names', 'names.c', link_with: command_parts, dependencies: [check_runner, command_base]),
)

test(
  'command-catalog',
  executable('command-catalog', 'catalog.c', link_with: command_parts, dependencies: [check_runner, command_base]),
)

test(
  'command-timeline',
  executable('command-timeline', 'timeline.c', link_with: command_parts, dependencies: [check_runner, command_base]),
)

reader_sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
if not cc.has_multi_link_arguments(reader_sanitizers)
  reader_sanitizers = []
endif
test(
  'command-damage',
  executable(
    'command-damage',
    ['damage.c', 'fuzz_names.c', 'fuzz_readers.c', 'guarded_pool.c', name_sources, profile_sources, pprof_messages[0]],
    link_with: command_parts,
    c_args: reader_sanitizers,
    link_args: reader_sanitizers,
    dependencies: [check_runner, command_base],
  ),
)
