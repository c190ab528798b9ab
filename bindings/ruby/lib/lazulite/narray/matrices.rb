# frozen_string_literal: true

module Lazulite
  # Diagonals and triangles of the last two axes. Offset 0 is the main diagonal; those above it are positive.
  class NArray
    class << self
      # Flat positions in a matrix of this size.
      def triu_indices(rows, columns, offset = 0) = Core.kin(Bit, self).new(rows, columns).triu_indices(offset)
      def tril_indices(rows, columns, offset = 0) = Core.kin(Bit, self).new(rows, columns).tril_indices(offset)
      def diag_indices(rows, columns, offset = 0) = Core.kin(Bit, self).new(rows, columns).diag_indices(offset)
    end

    # Matrices with the last axis of this array on a diagonal.
    def diag(offset = 0)
      *batch, length = shape
      side = length + offset.abs
      Core.full(self.class, [*batch, side, side], 0, self).tap { |matrices| matrices.diagonal(offset).store(self) }
    end

    def trace(offset = nil, axes = nil, nan: false) = diagonal(offset, axes).sum(axis: -1, nan:)

    def triu(offset = 0) = Core.apply(Op::WHERE, self.class, diagonal_numbers + 1 <= offset, 0, self)
    def tril(offset = 0) = Core.apply(Op::WHERE, self.class, diagonal_numbers - 1 >= offset, 0, self)
    def triu!(offset = 0) = store(triu(offset))
    def tril!(offset = 0) = store(tril(offset))
    def triu_indices(offset = 0) = (diagonal_numbers >= offset).where
    def tril_indices(offset = 0) = (diagonal_numbers <= offset).where
    def diag_indices(offset = 0) = diagonal_numbers.eq(offset).where

    private

    # The offset of the diagonal that each element of a matrix lies on.
    def diagonal_numbers
      raise ShapeError, "shape #{shape} has fewer than 2 dimensions" if ndim < 2

      rows, columns = shape.last(2)
      Core.arange(columns, self) - Core.reshape(Core.arange(rows, self), [rows, 1])
    end
  end
end
