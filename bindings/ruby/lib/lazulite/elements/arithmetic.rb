# frozen_string_literal: true

module Lazulite
  # The elementwise methods of every class but Bit.
  module Arithmetic
    def +(other) = Core.binary(Op::ADD, self, other)
    def -(other) = Core.binary(Op::SUBTRACT, self, other)
    def *(other) = Core.binary(Op::MULTIPLY, self, other)
    def /(other) = Core.binary(Op::DIVIDE, self, other)
    def -@ = Core.unary(Op::NEGATIVE, self)

    # Small whole powers are products, which are exact and much cheaper.
    def **(other)
      return Powers.of(self, other) unless other.is_a?(Integer) && other.between?(2, 4)
      return square if other == 2

      squared = view.square
      Core.deliver(squared * (other == 3 ? view : squared), self)
    end
    alias pow **

    def abs = Core.unary(Op::ABS, self)
    def sign = Core.unary(Op::SIGN, self)
    def square = Core.unary(Op::SQUARE, self)
    def reciprocal = Core.compute(Op::DIVIDE, self.class, 1, self)
    def rad2deg = self * (180 / ::Math::PI)
    def deg2rad = self * (::Math::PI / 180)

    def eq(other) = Core.binary(Op::EQUAL, self, other)
    def ne(other) = Core.binary(Op::NOT_EQUAL, self, other)

    # Equal to within two roundings. An array of integers must be equal.
    def nearly_eq(other)
      return eq(other) if is_a?(Integral)

      type = Core.upcast(self.class, other)
      left, right = [self, other].map { |operand| Conversion.cast(type, operand, self).view }
      (left - right).abs <= (left.abs + right.abs) * (2 * type::EPSILON)
    end
    alias close_to nearly_eq

    def conj = view
    def im = view
    def conjugate = conj

    # coefficients[0] + coefficients[1] * x + coefficients[2] * x**2 + ...
    def poly(*coefficients)
      return dup.extract if coefficients.empty?

      *lower, highest = coefficients
      lower.reverse.reduce(new_fill(highest)) do |sum, coefficient|
        Core.apply(Op::ADD, self.class, sum * view, coefficient)
      end.extract
    end

    # Differences between neighbours, taken +order+ times.
    def diff(order = 1, axis: -1)
      axis = Axes.one(axis, ndim, ArgumentError)
      unless (0...shape[axis]).cover?(order)
        raise NArray::ShapeError, "shape #{shape} has no difference of order #{order}"
      end

      order.times.reduce(copy) do |values, _|
        Core.slice(values, Axes.index_on(axis, [1, nil, 1])) - Core.slice(values, Axes.index_on(axis, [0, -1, 1]))
      end
    end
  end
end
