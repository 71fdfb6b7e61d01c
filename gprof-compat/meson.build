fs = import('fs')
wanted = get_option('command').disable_auto_if(meson.is_subproject())

# bfd.h insists on a package name.
command_arguments = ['-DPACKAGE="gmon2"', '-DPACKAGE_VERSION="@0@"'.format(meson.project_version())]

protoc = find_program('protoc-c', required: wanted)
command_libraries = [
  cc.find_library('bfd', required: wanted),
  cc.find_library('iberty', required: wanted),
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: wanted),
  dependency('glib-2.0', version: '>= 2.68', include_type: 'system', required: wanted),
  dependency('json-c', version: '>= 0.15', include_type: 'system', required: wanted),
  dependency('libdw', version: '>= 0.171', include_type: 'system', required: wanted),
  dependency('libelf', include_type: 'system', required: wanted),
  dependency('libprotobuf-c', include_type: 'system', required: wanted),
  dependency('threads'),
  dependency('zlib', include_type: 'system', required: wanted),
]

has_bfd_header = cc.check_header('bfd.h', args: command_arguments, required: wanted)
command_is_built = has_bfd_header and protoc.found()
foreach library : command_libraries
  command_is_built = command_is_built and library.found()
endforeach
summary('gmon2 command', command_is_built, bool_yn: true)
if not command_is_built
  subdir_done()
endif

# The way from bindir to libdir, by which the command finds the runtime.
bindir = get_option('prefix') / get_option('bindir')
libdir = get_option('prefix') / get_option('libdir')
libdir_folders = libdir.split('/')
steps = []
shared = 0
foreach folder : bindir.split('/')
  if steps.length() == 0 and folder == libdir_folders.get(shared, '/')
    shared += 1
  else
    steps += '..'
  endif
endforeach
foreach index : range(shared, libdir_folders.length())
  steps += libdir_folders[index]
endforeach
libdir_from_bindir = '/'.join(steps)

pprof_messages = custom_target(
  input: 'profile.proto',
  output: ['profile.pb-c.c', 'profile.pb-c.h'],
  command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)
subdir('exports/flame')

# Reading and writing profiles needs no binary. The fuzzer builds these again, with sanitizers.
profile_sources = files(
  'model/idle_threads.c',
  'model/labels.c',
  'model/process.c',
  'model/profile.c',
  'model/summary.c',
  'model/tally.c',
  'model/timings.c',
  'model/uncounted.c',
  'model/waits.c',
  'readers/bsd_reader.c',
  'readers/build_stamp.c',
  'readers/failures.c',
  'readers/formats.c',
  'readers/gmon_reader.c',
  'readers/gmon_records.c',
  'readers/gperftools_reader.c',
  'readers/pprof_labels.c',
  'readers/pprof_locations.c',
  'readers/pprof_outline.c',
  'readers/pprof_reader.c',
  'readers/pprof_samples.c',
  'readers/pprof_tables.c',
  'readers/pprof_types.c',
  'readers/profile_file.c',
  'support/catalog.c',
  'support/intern.c',
  'support/messages.c',
  'support/text.c',
  'writers/gmon_writer.c',
  'writers/pprof_writer.c',
)

# So is what makes functions of the names that a profile or a perf map holds.
name_sources = files(
  'symbols/functions.c',
  'symbols/lambdas.c',
  'symbols/names.c',
  'symbols/perf_map.c',
  'symbols/stored.c',
)

command_base = declare_dependency(
  sources: pprof_messages[1],
  compile_args: command_arguments,
  include_directories: include_directories('.', 'exports/flame'),
  dependencies: command_libraries,
)

# The runtime's own parser, so that a setting means the same to both.
settings_parser = static_library(
  'gmon2-settings',
  settings_parser_sources,
  '../lib/os/text.c',
  include_directories: runtime_includes,
)

command_parts = static_library(
  'gmon2-command',
  pprof_messages[0],
  profile_sources,
  name_sources,
  'annotation/annotation.c',
  'annotation/excerpt.c',
  'annotation/hottest.c',
  'annotation/json.c',
  'annotation/runs.c',
  'annotation/text.c',
  'commands/annotate.c',
  'commands/chosen_name.c',
  'commands/counting.c',
  'commands/diff.c',
  'commands/drop_box.c',
  'commands/export.c',
  'commands/flame.c',
  'commands/gprof.c',
  'commands/input.c',
  'commands/merge.c',
  'commands/missing.c',
  'commands/options.c',
  'commands/preload.c',
  'commands/ranks.c',
  'commands/record.c',
  'commands/record_steps.c',
  'commands/record_window.c',
  'commands/report.c',
  'commands/run_settings.c',
  'commands/settings_help.c',
  'commands/view.c',
  'comparison/causes.c',
  'comparison/comparison.c',
  'comparison/json.c',
  'comparison/pairing.c',
  'comparison/sites.c',
  'comparison/text.c',
  'comparison/versions.c',
  'coverage/blocks.c',
  'coverage/coverage.c',
  'coverage/function_records.c',
  'exports/callgrind.c',
  'exports/flame/columns.c',
  'exports/flame/excerpts.c',
  'exports/flame/page.c',
  'exports/flame/tables.c',
  'exports/folded.c',
  'exports/gmon.c',
  'exports/lcov.c',
  'gprof/arguments.c',
  'gprof/elf_writer.c',
  'gprof/line_table.c',
  'gprof/renamed_binary.c',
  'gprof/spanning_binary.c',
  'plan/cache.c',
  'plan/entries.c',
  'plan/filters.c',
  'plan/image.c',
  'plan/imports.c',
  'plan/loads.c',
  'plan/moves.c',
  'plan/plan.c',
  'plan/pointers.c',
  'plan/routines.c',
  'plan/scan.c',
  'plan/server.c',
  'plan/spare.c',
  'plan/unwind_entries.c',
  'reports/breakdown.c',
  'reports/call_tree.c',
  'reports/choice.c',
  'reports/columns.c',
  'reports/focus.c',
  'reports/footnotes.c',
  'reports/format.c',
  'reports/json.c',
  'reports/json_report.c',
  'reports/longest_waits.c',
  'reports/sources.c',
  'reports/spread.c',
  'reports/table.c',
  'reports/text_report.c',
  'reports/waiting.c',
  'support/child.c',
  'support/colour.c',
  'support/heap.c',
  'support/magic.c',
  'support/output.c',
  'support/pool.c',
  'support/scratch.c',
  'support/thread.c',
  'symbols/binary.c',
  'symbols/binary_search.c',
  'symbols/captions.c',
  'symbols/debug_files.c',
  'symbols/hints.c',
  'symbols/instructions.c',
  'symbols/lines.c',
  'symbols/matching.c',
  'symbols/modules.c',
  'symbols/starts.c',
  'symbols/symbolizer.c',
  'symbols/system_code.c',
  'symbols/twins.c',
  'symbols/uncounted.c',
  'symbols/units.c',
  'symbols/wide_bins.c',
  'symbols/words.c',
  'tail_calls/callers.c',
  'tail_calls/code.c',
  'tail_calls/counted_chains.c',
  'tail_calls/exits.c',
  'tail_calls/frames.c',
  'tail_calls/handover.c',
  'watch/address_space.c',
  'watch/code_copies.c',
  'watch/code_file.c',
  'watch/family.c',
  'watch/log_to_profile.c',
  'watch/memory_map.c',
  'watch/proc_files.c',
  'watch/reasons.c',
  'watch/refusal.c',
  'watch/remote_memory.c',
  'watch/remote_runtime.c',
  'watch/remote_walk.c',
  'watch/timeline.c',
  'watch/unwind_rules.c',
  'watch/wait_log.c',
  'watch/watched.c',
  'watch/watcher.c',
  'watch/x86_frames.c',
  '../lib/unwind/short_stack.c',
  'window/family.c',
  'window/invitation.c',
  'window/knock.c',
  'window/running.c',
  'window/started.c',
  'window/target.c',
  'window/window.c',
  c_args: ['-DBINDIR="@0@"'.format(bindir), '-DLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir)],
  link_with: settings_parser,
  dependencies: command_base,
)

executable('gmon2', 'main.c', link_with: command_parts, dependencies: command_base, install: true)
install_man('../man/gmon2.1')
install_data(
  'completion.bash',
  rename: 'gmon2',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
