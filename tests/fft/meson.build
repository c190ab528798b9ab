test_sources += files(
  'calls.c',
  'plans.c',
  'reference.c',
  'values.c',
)
