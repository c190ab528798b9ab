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

      # The shape that lays +length+ elements along one axis of +ndim+.
      def shape_along(axis, ndim, length) = Array.new(ndim) { |other| other == axis ? length : 1 }

      # The index list that applies +item+ to one axis, and leaves those before it whole.
      def index_on(axis, item) = [*Array.new(axis, true), item]
    end
  end
end
