if meson.is_subproject()
  subdir_done()
endif

custom_target(
  input: ['../lib/settings/settings.def', 'libgmon2.7.in'],
  output: 'libgmon2.7',
  command: [find_program('list_settings.py'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man7',
  install_tag: 'man',
)

# Each page, and the other functions that it describes.
function_pages = {
  'moncontrol': ['monstartup', '_mcleanup'],
  'gmon2_add_hook': ['gmon2_remove_hook'],
  'gmon2_count_call': [],
  'gmon2_dump': ['gmon2_reset'],
  'gmon2_region_begin': ['gmon2_region_end'],
  'gmon2_thread_control': [],
}
foreach page, others : function_pages
  install_man(page + '.3')
  foreach other : others
    install_symlink(
      other + '.3',
      pointing_to: page + '.3',
      install_dir: get_option('mandir') / 'man3',
      install_tag: 'man',
    )
  endforeach
endforeach
