# frozen_string_literal: true

module Lazulite
  # Subscripts as lists of positions.
  module Subscript
    # Ruby gives no way to ask an Enumerator for its Range but to read its description.
    EACH_OF_RANGE = /\A#<Enumerator: (-?\d+)\.\.(\.?)(-?\d+)?:each>\z/

    class << self
      def range?(item) = item.is_a?(Range) || item.is_a?(Enumerator::ArithmeticSequence)

      def step_of(range) = range.is_a?(Range) ? 1 : range.step

      def position(index, length)
        return index % length if index.between?(-length, length - 1)

        raise IndexError, "index #{index} is out of range for length #{length}"
      end

      def positions(range, length)
        first, stop, step = Core.bounds(range, length)
        (first...(stop || -1)).step(step).to_a
      end

      # A vector of integers on the device of +array+, for an Array, an NArray or a Range.
      def vector(item, length, array)
        list = case item
               when NArray then item.is_a?(Bit) ? masked(item, length) : integers(item)
               when Array then upload(item, length, array)
               else upload(positions(item, length), length, array)
               end
        list.ndim == 1 ? list : raise(IndexError, "an index array for one axis has 1 dimension, not #{list.ndim}")
      end

      # NaN becomes an index that is out of every range. A cast would make it 0.
      def integers(indices)
        return Layout.strided(indices) if indices.is_a?(Integral)

        whole = Core.copy(indices, Int64)
        Core.apply(Op::WHERE, Int64, indices.isnan, Int64::MAX, whole)
      end

      def upload(list, length, array)
        shape = Nesting.shape(list)
        elements = Nesting.elements(list, shape)
        raise TypeError, "an index list holds integers" unless elements.all?(Numeric)

        elements.minmax.compact.each { |extreme| position(extreme.to_i, length) }
        Core.from_elements(Int64, shape, elements, array)
      end

      # For a subscript that is nothing else.
      def range_of(item)
        match = EACH_OF_RANGE.match(item.inspect) if item in Enumerator
        raise IndexError, "#{item.inspect} cannot index an array" unless match

        Range.new(match[1].to_i, match[3]&.to_i, !match[2].empty?)
      end

      private

      def masked(mask, length)
        raise IndexError, "a mask of shape #{mask.shape} cannot index length #{length}" if mask.shape != [length]

        Core.nonzero(mask)
      end
    end
  end
end
