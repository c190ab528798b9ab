test_sources += files(
  'arrival.c',
  'background.c',
  'same_bits.c',
  'threads.c',
)
