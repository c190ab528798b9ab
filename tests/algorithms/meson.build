test_sources += files(
  'common.c',
  'convolution.c',
  'cumulative.c',
  'generated_gemm.c',
  'histogram.c',
  'huge.c',
  'nonzero.c',
  'order_statistics.c',
  'pad.c',
  'search.c',
  'sort.c',
  'unique.c',
)
