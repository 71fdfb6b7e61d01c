project(
  'libgmon2',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-D_FILE_OFFSET_BITS=64', language: 'c')

port = 'arch' / host_machine.cpu_family()
if not import('fs').is_dir(port)
  error('libgmon2 has no port to', host_machine.cpu_family(), '- docs/porting.md says how to add one')
endif

subdir(port)
subdir('lib')
subdir('gprof-compat')
subdir('packaging')
subdir('man')
subdir('tests/unit')
