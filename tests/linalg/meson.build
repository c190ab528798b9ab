test_sources += files(
  'contractions.c',
  'factorisations.c',
  'gemm.c',
  'known_factors.c',
  'layout.c',
  'linear_systems.c',
  'matmul.c',
  'norms.c',
  'reference.c',
  'stacks.c',
  'unusual_matrices.c',
)
