# frozen_string_literal: true

module Lazulite
  # Subscripts as lists of positions.
  module Subscript
    # Ruby gives no way to ask an Enumerator for its Range but to read its description.
    EACH_OF_RANGE = /\A#<Enumerator: (-?\d+)\.\.(\.?)(-?\d+)?:each>\z/

    class << self
      def range?(item) = item.is_a?(Range) || item.is_a?(Enumerator::ArithmeticSequence)

      def step_of(range) = range.is_a?(Range) ? 1 : range.step

      def positions(range, length)
        first, stop, step = Core.bounds(range, length)
        (first...(stop || -1)).step(step).to_a
      end

      # NaN becomes an index that is out of every range. A cast would make it 0.
      def from_floats(indices) = Core.apply(Op::WHERE, Int64, indices.isnan, Int64::MAX, Core.copy(indices, Int64))

      # Any list of numbers as a plain one of Integers.
      def whole_numbers(list)
        shape = Nesting.shape(list)
        elements = Nesting.elements(list, shape)
        raise TypeError, "an index list holds integers" unless elements.all?(Numeric)

        Nesting.nest(elements.map(&:to_i), shape)
      end

      # For a subscript that is nothing else.
      def range_of(item)
        match = EACH_OF_RANGE.match(item.inspect) if item in Enumerator
        raise IndexError, "#{item.inspect} cannot index an array" unless match

        Range.new(match[1].to_i, match[3]&.to_i, !match[2].empty?)
      end
    end
  end
end
