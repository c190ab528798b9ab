test_sources += files(
  'common.c',
  'convolution.c',
  'cumulative.c',
  'generated_gemm.c',
  'histogram.c',
  'huge.c',
  'nonzero.c',
  'search.c',
  'sort.c',
  'unique.c',
)
