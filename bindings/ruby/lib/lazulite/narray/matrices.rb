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

    # A view. It takes an offset and a pair of axes, in either order.
    def diagonal(first = nil, second = nil)
      raise DimensionError, "shape #{shape} has no diagonal" if ndim < 2

      offset, axes = first.is_a?(Array) ? [second, first] : [first, second]
      offset ||= 0
      row_axis, column_axis = diagonal_axes(axes || [-2, -1])
      check_offset(offset, *shape.values_at(row_axis, column_axis))
      Layout.rearrange(self) { |source| Core.diagonal(source, offset, row_axis, column_axis) }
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

    def diagonal_axes(axes)
      pair = [axes].flatten.map { |axis| Axes.one(axis, ndim, ArgumentError) }
      pair.size == 2 && pair.uniq == pair ? pair : raise(ArgumentError, "a diagonal needs two axes, not #{axes}")
    end

    def check_offset(offset, rows, columns)
      return if offset > -rows && offset < columns

      raise ArgumentError, "a #{rows}x#{columns} matrix has no diagonal #{offset}"
    end
  end
end
