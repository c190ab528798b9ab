# frozen_string_literal: true

module Lazulite
  # The arguments of Linalg's functions, and what they all do to matrices in the last two axes.
  module Matrices
    class << self
      # The class that these arguments are computed in, which is one of Lazulite's own. Integers that
      # come first count as DFloat.
      def type_of(*arguments)
        types = arguments.filter_map { |argument| Conversion.type_of(argument) if argument in NArray | Array }
        raise TypeError, "linear algebra takes NArrays or Arrays of numbers" if types.empty?

        types.drop(1).reduce(Core.upcast(Core.kin(types.first, NArray), 1.0)) { |type, other| Core.upcast(type, other) }
      end

      # The arguments in that class. They are views, so none is +inplace+.
      def cast(*arguments)
        type = type_of(*arguments)
        like = arguments.find { |argument| argument.is_a?(NArray) }
        arguments.map { |argument| Conversion.cast(type, argument, like).view }
      end

      # These two cast as well, and check the first argument's shape.
      def general(*arguments)
        cast(*arguments).tap do |first, *|
          raise NArray::ShapeError, "shape #{first.shape} is not that of a matrix" if first.ndim < 2
        end
      end

      def square(*arguments)
        general(*arguments).tap do |first, *|
          raise NArray::ShapeError, "shape #{first.shape} is not square" if first.shape[-2] != first.shape[-1]
        end
      end

      # For a function that takes no stack.
      def single(matrix)
        matrix.ndim == 2 ? matrix : raise(NArray::ShapeError, "shape #{matrix.shape} is not that of one matrix")
      end

      def check_sides(matrix, sides)
        return if sides.shape[sides.ndim == 1 ? 0 : -2] == matrix.shape[-2]

        raise NArray::ShapeError, "matrices of shape #{matrix.shape} do not match right sides of shape #{sides.shape}"
      end

      # For a block that solves in several steps, between which a stack of vectors would pass for a matrix.
      def as_columns(matrix, sides)
        check_sides(matrix, sides)
        return yield(sides) unless sides.ndim == 1

        columns = yield(sides.expand_dims(1))
        Core.reshaped_copy(columns, columns.shape[...-1])
      end

      # The text of an option, in lower case, or the part of it that +pattern+ captures.
      def option(name, value, pattern)
        match = pattern.match(value.to_s.downcase) or raise ArgumentError, "invalid #{name}: #{value.inspect}"
        match.captures.compact.first || match[0]
      end

      def upper?(uplo) = (uplo in nil | true | false) ? uplo != false : option(:uplo, uplo, /\A[ul]/) == "u"

      def transpose(x) = x.swapaxes(-2, -1)
      def adjoint(x) = transpose(x).conj
      def product(left, right) = Core.matmul(left.class, left, right)

      # One matrix, of the size of those in +x+.
      def identity(x)
        Conversion.cast(x.class, Core.arange(x.shape[-2], x).expand_dims(1).eq(Core.arange(x.shape[-1], x)))
      end

      # The upper or lower triangle of +inside+, with its diagonal, and the rest of +outside+.
      def merge(inside, outside, upper)
        rows, columns = [-2, -1].map { |axis| Layout.iota(inside, axis) }
        Core.apply(Op::WHERE, inside.class, upper ? rows <= columns : rows >= columns, inside, outside)
      end

      # The whole matrices that one triangle stands for. A Hermitian diagonal is real.
      def mirror(x, upper, hermitian:)
        return merge(x, transpose(x), upper) unless hermitian && x.is_a?(ComplexParts)

        whole = merge(x, adjoint(x), upper)
        Core.apply(Op::WHERE, x.class, identity(x).ne(0), whole.real, whole)
      end

      # The rows along the last axis of each array go to the block, which returns +length+ positions.
      def positions(length, *arrays, &)
        *batch, width = arrays.first.shape
        rows = arrays.map { |array| Core.reshape(array, [batch.reduce(1, :*), width]).to_a }
        Core.from_elements(Int64, [*batch, length], rows.transpose.flat_map(&), arrays.first)
      end

      # The columns of each matrix, in the order that +positions+ has for it.
      def take_columns(x, positions)
        ndim = [x.ndim, positions.ndim + 1].max
        both = [x, positions.expand_dims(-2)].map { |one| Core.reshape(one, ([1] * (ndim - one.ndim)) + one.shape) }
        Core.take_along(*both)
      end
    end
  end
end
