package_files = [
  '__init__.py',
  '__main__.py',
  '_comparison.py',
  '_conversion.py',
  '_core.pyi',
  '_creation.py',
  '_cuda_driver.py',
  '_cumulative.py',
  '_diagonals.py',
  '_dispatch.py',
  '_dtypes.py',
  '_einsum.py',
  '_elementwise.py',
  '_elimination.py',
  '_errstate.py',
  '_files.py',
  '_flat.py',
  '_grids.py',
  '_histograms.py',
  '_indexing.py',
  '_inspection.py',
  '_interop.py',
  '_joining.py',
  '_libraries.py',
  '_manipulation.py',
  '_methods.py',
  '_missing.py',
  '_numerics.py',
  '_padding.py',
  '_printing.py',
  '_products.py',
  '_profiling.py',
  '_queries.py',
  '_reductions.py',
  '_rejection.py',
  '_runtime.py',
  '_scalar_types.py',
  '_sets.py',
  '_shortcuts.py',
  '_signals.py',
  '_sorting.py',
  '_statistics.py',
  '_typing.py',
  '_ufunc_methods.py',
  '_ufuncs.py',
  'linalg.py',
  'py.typed',
  'random.py',
  'testing.py',
]
python.install_sources(package_files, subdir: 'lazulite', pure: false)

# With these copies beside the extension, the package can be imported from the build folder.
foreach name : package_files
  configure_file(input: name, output: name, copy: true)
endforeach
subdir('lib')

python.extension_module(
  '_core',
  native_sources,
  dependencies: [python.dependency(), embedded_dep],
  gnu_symbol_visibility: 'hidden',
  # The core's symbols stay private, so that another copy of it in the process cannot clash.
  link_args: cc.get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  subdir: 'lazulite',
  install: true,
)
