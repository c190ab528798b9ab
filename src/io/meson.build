core_sources += files(
  'npy.c',
  'npy_header.c',
  'printing.c',
)
