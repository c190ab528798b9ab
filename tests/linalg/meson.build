test_sources += files(
  'contractions.c',
  'factorisations.c',
  'gemm.c',
  'host_libraries.c',
  'known_factors.c',
  'layout.c',
  'linear_systems.c',
  'matmul.c',
  'norms.c',
  'reference.c',
  'stacks.c',
  'unusual_matrices.c',
)
