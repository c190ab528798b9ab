core_sources += files(
  'arguments.c',
  'dtype.c',
  'factorisation.c',
  'fft.c',
  'gemm.c',
  'kernel.c',
  'kernel_name.c',
  'node.c',
  'op.c',
  'routine.c',
  'value.c',
  'view.c',
)
