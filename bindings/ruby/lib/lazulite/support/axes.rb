# frozen_string_literal: true

module Lazulite
  # Axis arguments, as positions from 0. The extension has +one+, which checks an axis.
  module Axes
    class << self
      # The shape that lays +length+ elements along one axis of +ndim+.
      def shape_along(axis, ndim, length) = Array.new(ndim) { |other| other == axis ? length : 1 }

      # The index list that applies +item+ to one axis, and leaves those before it whole.
      def index_on(axis, item) = [*Array.new(axis, true), item]
    end
  end
end
