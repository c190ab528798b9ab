test_sources += files(
  'arrival.c',
  'background.c',
  'few_kernels.c',
  'same_bits.c',
  'threads.c',
)
