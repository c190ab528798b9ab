project(
  'lazulite',
  'c',
  # include/lazulite/base.h has it too, and tests/install/run compares the two.
  version: '0.1.0',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

add_project_arguments(
  '-D_GNU_SOURCE',
  # An op has the same bits whether or not it is fused with the next.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wvla',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

public_includes = include_directories('include')
subdir('src')
if get_option('shared_library')
  subdir('tools')
  subdir('cmake')
endif

foreach part : ['tests', 'benchmarks', 'examples']
  if get_option(part) and not meson.is_subproject()
    subdir(part)
  endif
endforeach

if get_option('python')
  subdir('bindings/python')
endif
