runtime_sources += files(
  'chroot.c',
  'exec.c',
  'exits.c',
  'handlers.c',
  'kill.c',
  'lock_memory.c',
  'masks.c',
  'threads.c',
  'unload.c',
)

# A static link offers no way to reach libc's own versions of these.
shared_only_sources = files(
  'abort.c',
  'bare_fork.c',
  'first_library.c',
  'signal_waits.c',
  'spawn.c',
  'start_main.c',
  'users.c',
)

if is_variable('arch_patch_sources')
  shared_only_sources += files('find_object.c')
endif
