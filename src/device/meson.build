core_sources += files(
  'device.c',
  'fft_plans.c',
  'pool.c',
  'staging.c',
)
