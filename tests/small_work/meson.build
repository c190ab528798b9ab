test_sources += files(
  'computing.c',
  'moving.c',
)
