if not is_variable('arch_patch_sources')
  subdir_done()
endif

decoder_sources = files('../../../arch/x86_64/instruction.c', '../../../arch/x86_64/prologue.c')
patch_suites = {
  'code': files(
    'code.c',
    '../../../lib/os/environment.c',
    '../../../lib/os/file.c',
    '../../../lib/os/fork_gate.c',
    '../../../lib/os/hash.c',
    '../../../lib/os/kernel.c',
    '../../../lib/os/lock.c',
    '../../../lib/os/process.c',
    '../../../lib/os/process_status.c',
    '../../../lib/os/signal_set.c',
    '../../../lib/os/text.c',
    '../../../lib/patch/code.c',
    '../../../lib/patch/permission.c',
    '../../../lib/patch/planner.c',
  ),
  'prologue': files('prologue.c') + decoder_sources,
}
foreach name, sources : patch_suites
  test(
    'patch-' + name,
    executable(
      'patch-' + name,
      sources,
      include_directories: runtime_includes,
      dependencies: [check_runner, dependency('threads')],
    ),
  )
endforeach

# These are built elsewhere. Naming them here gives clang-tidy their include paths.
static_library(
  'patch-others',
  files('list_prologues.c', '../../../lib/patch/absent.c'),
  include_directories: runtime_includes,
  build_by_default: false,
)
