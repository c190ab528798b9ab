test_sources += files(
  'causes.c',
  'common.c',
  'cuda.c',
  'explain.c',
  'output.c',
  'program.c',
  'regions.c',
  'rows.c',
  'time.c',
  'verdicts.c',
)

configure_file(
  output: 'checker.h',
  configuration: {'CHECKER': '"@0@"'.format(meson.current_source_dir() / 'check_output.py')},
)
