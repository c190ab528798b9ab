test_sources += files(
  'cache_folder.c',
  'npy_files.c',
  'npy_format.c',
  'printing.c',
  'setup.c',
)
