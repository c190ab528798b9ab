core_sources += files(
  'compile_threads.c',
  'error.c',
  'file.c',
  'hash.c',
  'hooks.c',
  'loader.c',
  'lock.c',
  'options.c',
  'stats.c',
  'table.c',
  'text.c',
  'thread_exit.c',
)
