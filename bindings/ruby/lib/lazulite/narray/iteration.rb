# frozen_string_literal: true

module Lazulite
  # The extension has each, each_with_index, map and map_with_index.
  class NArray
    # Yields a view of each slice across +axis+.
    def each_over_axis(axis = 0)
      return enum_for(:each_over_axis, axis) unless block_given?

      array = NArray.asarray(self)
      axis = Axes.one(axis, array.ndim, ArgumentError)
      array.shape[axis].times { |index| yield Layout.slice(array, Axes.index_on(axis, index)).extract }
      self
    end
  end
end
