# frozen_string_literal: true

module Lazulite
  # Eigenvalues, and eigenvectors as columns.
  module Eigenproblems
    # [values, left vectors, right vectors], all complex, with nil for those not asked for.
    def eig(a, left: false, right: true)
      a, = Matrices.square(a)
      values, vectors = Core.eig(a, right)
      [values, (Eigenproblems.left_vectors(a, values) if left), vectors]
    end

    def eigvals(a) = Linalg.eig(a, right: false).first

    # [ascending values, vectors] of a symmetric or Hermitian +a+. With a positive definite +b+, they
    # solve a.dot(v) = value * b.dot(v). +turbo+ chooses among LAPACK's routines in Numo, and is ignored.
    def eigh(a, b = nil, vals_only: false, vals_range: nil, uplo: "U", turbo: false) # rubocop:disable Lint/UnusedMethodArgument, Metrics/ParameterLists
      a, b = Matrices.square(*[a, b].compact)
      upper = Matrices.upper?(uplo)
      wanted = vals_range && Eigenproblems.span(vals_range, a.shape.last)
      results = b ? Eigenproblems.generalised(a, b, upper, !vals_only) : Core.eigh(a, upper, !vals_only)
      wanted ? results.map { |result| result && result[false, wanted].copy } : results
    end

    def eigvalsh(a, b = nil, vals_range: nil, uplo: "U", turbo: false)
      Linalg.eigh(a, b, vals_only: true, vals_range:, uplo:, turbo:).first
    end

    class << self
      # They are the adjoint's right vectors. Inverting those of +a+ would fail for a defective matrix.
      def left_vectors(a, values)
        own_values, vectors = Core.eig(Matrices.adjoint(a), true)
        order = Matrices.positions(values.shape.last, values, own_values.conj) do |wanted, found|
          unused = found.each_index.to_a
          wanted.map { |value| unused.delete(unused.min_by { |position| (found[position] - value).abs }) }
        end
        Matrices.take_columns(vectors, order)
      end

      # With b = L L^H, the values are those of L^-1 a L^-H.
      def generalised(a, b, upper, wants_vectors)
        Matrices.check_sides(a, *Matrices.square(b))
        factor = Core.cholesky(b, upper)
        lower = upper ? Matrices.adjoint(factor) : factor
        halfway = Core.solve_triangular(lower, Matrices.mirror(a, upper, hermitian: true), false, false)
        reduced = Core.solve_triangular(lower, Matrices.adjoint(halfway), false, false)
        values, vectors = Core.eigh(reduced, upper, wants_vectors)
        [values, vectors && Core.solve_triangular(Matrices.adjoint(lower), vectors, true, false)]
      end

      def span(range, count)
        first, last = range.minmax
        return first..last if first && first >= 0 && last.between?(first, count - 1)

        raise Linalg::LapackError, "vals_range #{range} is not among the #{count} eigenvalues"
      end
    end
  end
end
