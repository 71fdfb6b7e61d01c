runtime_sources += files(
  'archive.c',
  'limit_report.c',
  'module.c',
  'module_exports.c',
  'module_files.c',
  'snapshot.c',
  'summary.c',
  'summary_text.c',
  'thread_name.c',
  'window_counts.c',
)
