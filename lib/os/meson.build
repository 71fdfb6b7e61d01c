# All that the stack walk needs from here.
loader_sources = files('image.c', 'kernel.c', 'library_list.c', 'loader.c')

runtime_sources += loader_sources + files(
  'arena.c',
  'beacon.c',
  'cheap_clock.c',
  'environment.c',
  'file.c',
  'fork_gate.c',
  'hash.c',
  'image_identity.c',
  'libc.c',
  'linked_version.c',
  'load_notice.c',
  'lock.c',
  'mapped_files.c',
  'message.c',
  'numbers_file.c',
  'paths.c',
  'process.c',
  'process_status.c',
  'shared_memory.c',
  'signal_set.c',
  'string.c',
  'symbols.c',
  'text.c',
)
