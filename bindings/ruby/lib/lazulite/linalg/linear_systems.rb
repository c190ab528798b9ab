# frozen_string_literal: true

module Lazulite
  # Solutions, inverses and determinants. Right sides are a vector, or matrices.
  module LinearSystems
    # The drivers "sym", "her" and "pos" read only the triangle that +uplo+ names.
    def solve(a, b, driver: "gen", uplo: "U")
      LinearSystems.solve(a, b, Matrices.option(:driver, driver, /\A(?:(ge)n?|(sy)m?|(he)r?|(po)s?)(?:sv)?\z/), uplo)
    end

    def self.solve(a, b, kind, uplo)
      a, b = Matrices.square(a, b)
      Matrices.check_sides(a, b)
      case kind
      when "ge" then Core.solve(a, b)
      when "po" then Linalg.cho_solve(Linalg.cholesky(a, uplo:), b, uplo:)
      else Core.solve(Matrices.mirror(a, Matrices.upper?(uplo), hermitian: kind == "he"), b)
      end
    end

    # As in numo-linalg-alt.
    def solve_triangular(a, b, lower: false) = Core.solve_triangular(*Matrices.square(a, b), !lower, false)

    # As in Numo, the drivers "sytrf" and "hetrf" read the whole matrix.
    def inv(a, driver: "getrf", uplo: "U")
      kind = Matrices.option(:driver, driver, /(ge|sy|he|po)sv\z|(po)tr[fi]\z|(?:ge|sy|he)tr[fi]\z/)
      a, = Matrices.square(a)
      LinearSystems.solve(a, Matrices.identity(a), kind.include?("tr") ? "ge" : kind, uplo)
    end

    # From what lu_fact returns. +trans+ is "N", or "T" or "C" for the matrix's transpose or adjoint.
    def lu_solve(lu, ipiv, b, trans: "N")
      form = Matrices.option(:trans, { nil => "n", false => "n", true => "t" }.fetch(trans, trans), /\A[ntc]/)
      lu, b = Matrices.square(lu, b)
      order = Pivots.order(Pivots.cast(ipiv, lu), lu.shape.last)
      Matrices.as_columns(lu, b) do |sides|
        next Pivots.solve(lu, order, sides) if form == "n"

        Pivots.solve_transposed(form == "c" ? lu.conj : lu, order, sides)
      end
    end

    def lu_inv(lu, ipiv)
      lu, = Matrices.square(lu)
      Linalg.lu_solve(lu, ipiv, Matrices.identity(lu))
    end

    # +a+ is what cho_fact returns.
    def cho_solve(a, b, uplo: "U")
      a, b = Matrices.square(a, b)
      lower, upper = Matrices.upper?(uplo) ? [Matrices.adjoint(a), a] : [a, Matrices.adjoint(a)]
      Matrices.as_columns(a, b) do |sides|
        Core.solve_triangular(upper, Core.solve_triangular(lower, sides, false, false), true, false)
      end
    end

    # One triangle of the inverse. The other stays as it is in +a+.
    def cho_inv(a, uplo: "U")
      a, = Matrices.square(a)
      Matrices.merge(Linalg.cho_solve(a, Matrices.identity(a), uplo:), a, Matrices.upper?(uplo))
    end

    # Numo multiplies the pivots, which is exact for a diagonal of small integers. The library's
    # determinant goes through logarithms, as NumPy's does.
    def det(a)
      factors, pivots = Core.lu(*Matrices.square(a))
      diagonal = factors.empty? ? Core.reshape(factors, factors.shape[...-1]) : factors.diagonal
      signed = Core.apply(Op::WHERE, factors.class, pivots.eq(Layout.iota(pivots, -1)), diagonal, -diagonal)
      Core.along(Along::PROD, signed, [-1], false, false).extract
    end

    # [sign, logarithm of the absolute value]
    def slogdet(a) = Core.slogdet(*Matrices.square(a)).map(&:extract)
  end
end
