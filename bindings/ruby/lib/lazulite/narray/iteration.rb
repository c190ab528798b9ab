# frozen_string_literal: true

module Lazulite
  # Blocks run on the host, and each sees what the blocks before it wrote.
  class NArray
    def each
      return enum_for(:each) { size } unless block_given?

      cursor = Cursor.new(self)
      size.times { |position| yield cursor[position] }
      self
    end

    # Yields an Array of each element, followed by its index on each axis.
    def each_with_index
      return enum_for(:each_with_index) { size } unless block_given?

      lengths = shape
      index = Array.new([ndim, 1].max, 0)
      each do |element|
        yield [element, *index]
        advance(index, lengths)
      end
    end

    # Yields a view of each slice across +axis+.
    def each_over_axis(axis = 0)
      return enum_for(:each_over_axis, axis) unless block_given?

      array = NArray.asarray(self)
      axis = Axes.one(axis, array.ndim, ArgumentError)
      array.shape[axis].times { |index| yield Layout.slice(array, Axes.index_on(axis, index)).extract }
      self
    end

    def map(&block) = block ? mapped(each, &block) : enum_for(:map) { size }
    def map_with_index(&block) = block ? mapped(each_with_index, &block) : enum_for(:map_with_index) { size }

    private

    def mapped(items, &)
      return Core.from_elements(self.class, shape, items.map(&), self) unless inplace?

      cursor = Cursor.new(self)
      items.with_index { |item, position| cursor[position] = yield item }
      self
    end

    def advance(index, lengths)
      (lengths.size - 1).downto(0) do |axis|
        index[axis] = (index[axis] + 1) % lengths[axis]
        break unless index[axis].zero?
      end
    end
  end
end
