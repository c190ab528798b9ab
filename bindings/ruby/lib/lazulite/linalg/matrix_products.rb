# frozen_string_literal: true

module Lazulite
  # Products, powers and the exponential. Unlike NArray#dot, they take integers as DFloat.
  module MatrixProducts
    # The letter that BLAS has for the class in which these arguments are computed.
    def blas_char(*arguments) = Linalg::BLAS_CHAR.fetch(Matrices.type_of(*arguments))

    def dot(a, b) = Matrices.product(*Matrices.cast(*[a, b].map { |x| x.is_a?(Array) ? x : NArray.asarray(x) })).extract

    def matmul(a, b) = Matrices.product(Matrices.general(a, b).first, Matrices.general(b).first)

    # The powers 0 and 1 keep the class of +a+.
    def matrix_power(a, exponent)
      base, = Matrices.square(a)
      raise ArgumentError, "the exponent must be an Integer, not #{exponent.inspect}" unless exponent.is_a?(Integer)
      return MatrixProducts.trivial_power(NArray.cast(a), exponent) if exponent.between?(0, 1)

      base = Linalg.inv(base) if exponent < 0
      exponent.abs.digits(2).reverse.drop(1).reduce(base) do |power, bit|
        square = Matrices.product(power, power)
        bit == 1 ? Matrices.product(square, base) : square
      end
    end

    # By a Padé approximant of this order to a fraction of +a+, squared back. It is in double precision.
    def expm(a, order = 8)
      a = Matrices.single(*Matrices.square(a))
      norm = Linalg.norm(a, "inf")
      halvings = norm > 1 && norm.finite? ? Math.log2(norm).ceil : 0
      fraction = Conversion.cast(Core.upcast(a.class, DFloat), a) * (0.5**halvings)
      halvings.times.reduce(MatrixProducts.pade(fraction, order)) { |power, _| Matrices.product(power, power) }
    end

    def self.trivial_power(x, exponent) = exponent.zero? ? x.new_zeros.store(Matrices.identity(x)) : x.copy

    # The numerator and the denominator differ in the sign of the odd powers.
    def self.pade(x, order)
      term = Matrices.identity(x)
      sums = [term, x.new_zeros]
      1.upto(order) do |power|
        term = Matrices.product(x, term) * (order - power + 1).fdiv(power * ((2 * order) - power + 1))
        sums[power % 2] += term
      end
      Core.solve(sums.reduce(:-), sums.reduce(:+))
    end
  end
end
