foreach name : [
  'conjugate_gradients',
  'demo',
  'first_program',
  'gemm_on_views',
  'hamiltonian_monte_carlo',
  'kalman_filter',
  'perceptron',
]
  executable(
    name,
    name + '.c',
    dependencies: [lazulite_dep, cc.find_library('m', required: false)],
  )
endforeach
