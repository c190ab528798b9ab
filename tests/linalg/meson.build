test_sources += files(
  'contractions.c',
  'gemm.c',
  'known_factors.c',
  'layout.c',
  'matmul.c',
  'norms.c',
  'reference.c',
)
