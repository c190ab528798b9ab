# Makes NAME.h, one string literal, of each text file NAME.
embed_text = generator(
  find_program('embed.py'),
  arguments: ['@INPUT@', '@OUTPUT@'],
  output: '@PLAINNAME@.h',
)

core_sources += embed_text.process(
  'cuda.inc',
  'opencl.inc',
  '../ir/math/complex.inc',
  '../ir/math/complex_functions.inc',
  '../ir/math/float.inc',
  '../ir/math/half.inc',
  '../ir/math/integer.inc',
  '../ir/math/signed.inc',
  '../ir/math/single_dtype.inc',
  '../ir/math/unsigned.inc',
  '../ir/math/variates.inc',
)

core_sources += files(
  'bytecode.c',
  'chunk.c',
  'codegen.c',
  'instruction.c',
  'interpreter.c',
  'map.c',
  'opcodes.c',
  'reduce.c',
  'routine.c',
  'scalar.c',
  'scalar_text.c',
  'source.c',
  'totals.c',
)

core_sources += embed_text.process(
  '../ir/routine_gemm.h',
  '../ir/routine_interpret.h',
  '../ir/routine_scan.h',
  '../ir/routine_search.h',
  '../ir/routine_sort.h',
  'routines/gemm_blocks.inc',
  'routines/gemm_common.inc',
  'routines/gemm_dots.inc',
  'routines/gemm_tiles.inc',
  'routines/interpret.inc',
  'routines/interpret_memory.inc',
  'routines/interpret_values.inc',
  'routines/merge_items.inc',
  'routines/merge_path.inc',
  'routines/merge_runs.inc',
  'routines/merge_tiles.inc',
  'routines/scan_lines.inc',
  'routines/scan_tiles.inc',
  'routines/search_sorted.inc',
  'routines/sort_runs.inc',
  'routines/sort_tiles.inc',
)
