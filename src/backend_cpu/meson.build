core_sources += files(
  'backend.c',
  'blas.c',
  'eager/eager.c',
  'eager/element.c',
  'eager/map.c',
  'eager/reduce.c',
  'eager/routines.c',
  'eager/select.c',
  'eager/walk.c',
  'fft.c',
  'float_math.c',
  'gemm.c',
  'lapack.c',
  'loops.c',
  'loops_avx2.c',
  'loops_avx512.c',
  'loops_baseline.c',
  'moves.c',
  'program.c',
  'registers.c',
  'routine.c',
  'run.c',
  'threads.c',
  'tiling.c',
  'vector_math.c',
)

if host_machine.cpu_family() == 'x86_64'
  foreach bytes, flags : {'16': [], '32': ['-mavx2'], '64': ['-mavx512f']}
    core_objects += static_library(
      'vector_calls_' + bytes,
      'vector_calls.c',
      c_args: ['-DVECTOR_BYTES=' + bytes, flags],
      include_directories: [public_includes, private_includes],
      gnu_symbol_visibility: 'hidden',
      override_options: ['c_std=c11'],
      pic: true,
    ).extract_all_objects(recursive: false)
  endforeach
endif
