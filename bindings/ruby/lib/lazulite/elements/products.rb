# frozen_string_literal: true

module Lazulite
  # Products of vectors and matrices. Transposed and sliced views reach the matrix library uncopied.
  # The extension has mulsum and dot.
  module Products
    def inner(other, axis: -1) = mulsum(other, axis:)

    # alpha * self.dot(other) + beta * addend, in one call, as in Cumo. An +inplace+ addend takes the result.
    def gemm(other, addend = nil, alpha: 1, beta: 0)
      type = Core.upcast(self.class, other)
      other = Conversion.cast(type, other, self)
      raise NArray::ShapeError, "gemm takes matrices, not #{shape} and #{other.shape}" if ndim < 2 || other.ndim < 2
      return Core.deliver(Core.gemm(alpha, self, other, beta, accumulator(type, addend)), addend) if addend

      product = Core.gemm(1, self, other, 0, Core.full(type, product_shape(other), 0, self))
      alpha == 1 ? product : product * alpha
    end

    # Every product of an element along +axis+ with one of +other+'s.
    def outer(other, axis: nil)
      other = NArray.cast(other)
      return expand_dims(-1) * other if other.ndim.zero? && !axis

      own, other = [self, other].map { |factor| NArray.asarray(factor) }
      from_end = axis ? Axes.one(axis, ndim, ArgumentError) - [ndim, other.ndim].max : -1
      raise ArgumentError, "shape #{other.shape} has no axis #{axis}" if -from_end > [own.ndim, other.ndim].min

      own.expand_dims(from_end) * other.expand_dims(from_end - 1)
    end

    # The Kronecker product.
    def kron(other)
      other = NArray.cast(other)
      rank = [ndim, other.ndim].max
      left, right = [self, other].map { |factor| Array.new(rank - factor.ndim, 1) + factor.shape }
      product = Core.reshape(self, left.product([1]).flatten) * Core.reshape(other, [1].product(right).flatten)
      Core.reshaped_copy(product, left.zip(right).map { |outer, inner| outer * inner })
    end

    private

    # What +dot+ hands on: an operand has no dimensions, or a summed axis of length 1 stretches.
    def broadcast_dot(other)
      return dot(other.expand_dims(0)) if other.ndim.zero?
      return mulsum(other, axis: -1) if other.ndim == 1

      expand_dims(-1).mulsum(ndim < 2 ? other : other.expand_dims(-3), axis: -2)
    end

    # The library refuses lengths that do not broadcast.
    def product_shape(other)
      batch = (-[ndim, other.ndim].max...-2).map do |axis|
        [shape[axis], other.shape[axis]].compact.find { |length| length != 1 } || 1
      end
      [*batch, shape[-2], other.shape[-1]]
    end

    def accumulator(type, addend) = Core.copy(Conversion.cast(type, addend, self), type)
  end
end
