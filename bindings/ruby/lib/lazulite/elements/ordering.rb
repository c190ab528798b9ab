# frozen_string_literal: true

module Lazulite
  # Extremes and sorting. The extremes skip NaN, unless nan: true. NaN sorts last. The extension
  # has max and min, and argmax and argmin, which give positions along the reduced axes.
  module Ordering
    def minmax(...) = both_extremes(Reduction.new(self, ...)).map(&:extract)
    def ptp(...) = both_extremes(Reduction.new(self, ...)).reverse.reduce(:-).extract

    # Positions in the whole array, so that <tt>a[a.max_index(axis: 1)]</tt> is the maximum of each row.
    def max_index(...) = in_whole_array(argmax(...), ...)
    def min_index(...) = in_whole_array(argmin(...), ...)

    # As in Numo, what sorts a copy does not see the axes that are marked with :sum.
    def sort(...) = Core.deliver(Reduction.new(inplace? ? self : view, ...).sweep(Along::SORT), self)

    # Positions in the whole array. Equal elements keep their order.
    def sort_index(...)
      reduction = Reduction.new(self, ...)
      reduction.flat_positions(reduction.sweep(Along::ARGSORT)).extract
    end

    # Positions along one axis, or with nil in the flattened array.
    def argsort(along = (unnamed = true), axis: -1)
      along = axis if unnamed
      return flatten.sort_index if along.nil?

      Conversion.to_positions(Reduction.new(self, Axes.one(along, ndim)).sweep(Along::ARGSORT), self)
    end

    def median(...)
      reduction = Reduction.new(view, ...)
      return reduction.extreme(Along::MEDIAN).extract if is_a?(Floating)

      reduction.finish(integer_midpoint(*reduction.ranked((reduction.length - 1) / 2, reduction.length / 2)))
    end

    # Interpolates between the two nearest ranks. +percent+ runs from 0 to 100.
    def percentile(percent, axis: nil)
      raise ArgumentError, "a percentile lies in 0..100, not at #{percent}" unless percent.between?(0, 100)

      reduction = Reduction.new(view, axis:)
      last = reduction.length - 1
      rank, fraction = (percent / 100.0 * last).divmod(1)
      below, above = reduction.ranked(rank, [rank + 1, last].min).map { |values| reduction.finish(values) }
      rank == last ? below : below + ((above - below) * fraction)
    end

    private

    def in_whole_array(found, ...)
      found.is_a?(NArray) && found.ndim.positive? ? Reduction.new(self, ...).finish_positions(found) : found
    end

    def both_extremes(reduction) = [reduction.extreme(Along::MIN), reduction.extreme(Along::MAX)]

    # Half the sum, rounded toward zero. The sum itself may not fit.
    def integer_midpoint(below, above)
      unshared = below ^ above
      floored = (below & above) + (unshared >> 1)
      floored + (unshared & (floored < 0))
    end
  end
end
