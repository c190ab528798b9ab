# frozen_string_literal: true

module Lazulite
  # Linear algebra, with the functions and the rules of Numo::Linalg.
  module Linalg
    # The version of Numo::Linalg whose API this is.
    VERSION = "0.1.7"

    BLAS_CHAR = { SFloat => "s", DFloat => "d", SComplex => "c", DComplex => "z" }.freeze

    [Eigenproblems, Factorisations, LinearSystems, MatrixProducts, Norms, SingularValues].each do |part|
      include part
      extend part
    end
  end
end
