# frozen_string_literal: true

module Lazulite
  # Views that strides cannot express. An index view shows source[indices], where the indices are
  # either one vector among whole axes, or an array for each axis. A view of an index view is the
  # same view of its indices.
  module Layout
    class << self
      # Applies a block that makes a view of a strided array to an array of either kind.
      def rearrange(array)
        return yield(array) unless Core.selection?(array)

        Core.select(Core.selection(array).first, coordinates(array).map { |index| strided(yield(index)) })
      end

      def rearrange_with(array, method, arguments) = rearrange(array) { |strided| strided.send(method, *arguments) }

      # Where the elements of an index view lie in its source: an array of its shape for each axis there.
      def coordinates(array)
        source, *indices = Core.selection(array)
        indices = grid(source, indices) if indices.include?(true)
        indices.map { |index| Core.broadcast(index, array.shape) }
      end

      def slice(array, items) = rearrange(array) { |strided| Core.slice(strided, items) }

      # Each axis is picked by its own vector of indices, or left whole by +true+.
      def pick(array, indices) = rearrange(array) { |source| Core.select(source, orthogonal(source, indices)) }

      def scatter(array, indices, value)
        return pick(array, indices).fill(value) if Core.selection?(array)

        Core.scatter(array, orthogonal(array, indices), value, nil)
      end

      def flatten(array)
        shape = [array.size]
        flat = rearrange(array) { |strided| Core.reshape(strided, shape) }
        return flat if Core.view?(flat)

        flatten(Core.select(array, grid(array, Array.new(array.ndim, true))))
      end

      # A copy if +array+ is an index view.
      def strided(array) = Core.selection?(array) ? Core.copy(array, array.class) : array

      # 0, 1, ... along one axis of +array+, in a shape that broadcasts over the others.
      def iota(array, axis)
        length = array.shape[axis]
        Core.reshape(Core.arange(length, array), Axes.shape_along(axis % array.ndim, array.ndim, length))
      end

      private

      def orthogonal(source, indices) = indices.grep(NArray).size > 1 ? grid(source, indices) : indices

      def grid(source, indices)
        indices.each_with_index.map do |index, axis|
          next iota(source, axis) if index.equal?(true)

          Core.reshape(index, Axes.shape_along(axis, source.ndim, index.size))
        end
      end
    end
  end
end
