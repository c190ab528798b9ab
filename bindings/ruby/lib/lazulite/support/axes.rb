# frozen_string_literal: true

module Lazulite
  # Axis arguments, as positions from 0.
  module Axes
    class << self
      # Numo's methods disagree on the class of this error, so the caller names it.
      def one(axis, ndim, error = NArray::DimensionError)
        unless axis.is_a?(Integer) && axis.between?(-ndim, ndim - 1)
          raise error, "axis #{axis.inspect} is not among the #{ndim} dimensions of the array"
        end

        axis % ndim
      end

      # The sorted axes that Integers and Ranges name. None means those marked with :sum, or all.
      def many(array, list)
        return marked(array) if list.empty?

        ndim = array.ndim
        axes = list.flat_map { |item| Subscript.range?(item) ? Subscript.positions(item, ndim) : one(item, ndim) }
        axes.empty? ? (0...ndim).to_a : axes.uniq.sort
      end

      # The shape that lays +length+ elements along one axis of +ndim+.
      def shape_along(axis, ndim, length) = Array.new(ndim) { |other| other == axis ? length : 1 }

      # The index list that applies +item+ to one axis, and leaves those before it whole.
      def index_on(axis, item) = [*Array.new(axis, true), item]

      private

      def marked(array)
        bits = Core.marked_axes(array)
        (0...array.ndim).select { |axis| bits.zero? || bits[axis] == 1 }
      end
    end
  end
end
