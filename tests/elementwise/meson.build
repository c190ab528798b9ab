test_sources += files(
  'atomics.c',
  'casts.c',
  'complex_special_values.c',
  'cpu_blocks.c',
  'cpu_threads.c',
  'every_op.c',
  'exact_results.c',
  'float_math.c',
  'numbers.c',
  'reference.c',
  'source_text.c',
  'type_rules.c',
)
