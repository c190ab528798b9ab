# Only in a build for fuzzing, which tests/fuzz/run sets up. The tests run the same targets on
# seeded inputs.
if '-fsanitize=fuzzer-no-link' in get_option('c_args')
  targets = static_library(
    'fuzz_targets',
    '../backends/hidden.c',
    '../reliability/heap.c',
    'calls.c',
    'parsers.c',
    include_directories: include_directories('..'),
    dependencies: internal_dep,
  )
  fuzzers = []
  foreach target : ['calls', 'cache_entry', 'settings', 'npy']
    fuzzers += executable(
      'fuzz-' + target,
      'main.c',
      c_args: '-DTARGET=fuzz_' + target,
      link_args: ['-fsanitize=fuzzer'] + test_link_arguments,
      link_whole: targets,
      include_directories: include_directories('..'),
      dependencies: internal_dep,
    )
  endforeach
  alias_target('fuzzers', fuzzers)
else
  # So that every build checks it, and clang-tidy finds its flags.
  static_library('fuzz_entry', 'main.c', include_directories: include_directories('..'))
endif
