core_sources += files(
  'device.c',
  'pool.c',
  'staging.c',
)
