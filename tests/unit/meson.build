check = dependency('check', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if not check.found()
  subdir_done()
endif

# Each test program defines test_suite() and links this.
check_runner = declare_dependency(
  sources: files('runner.c'),
  include_directories: include_directories('.'),
  dependencies: check,
)

subdir('runtime')
subdir('unwind')
subdir('command')
