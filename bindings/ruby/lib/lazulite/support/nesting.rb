# frozen_string_literal: true

module Lazulite
  # Nested Arrays, read as Numo reads them: a Range stands for its members, an NArray for its rows,
  # and short rows are padded with zeros.
  module Nesting
    class << self
      def shape(array)
        lengths = measure(array, 1)
        lengths.first.zero? ? [0] : lengths
      end

      # The elements that fill +shape+, in C order.
      def elements(array, shape)
        [].tap { |flat| append(flat, array, shape.empty? ? [1] : shape) }
      end

      # The other way: nested Arrays of +shape+, which has no length of 0.
      def nest(elements, shape) = shape.drop(1).reverse.reduce(elements) { |rows, length| rows.each_slice(length).to_a }

      # The numbers and NArrays, with a Range's ends standing in for it.
      def leaves(array)
        shape(array)
        leaves = array.flatten
        return leaves if leaves.all?(Numeric)

        leaves.flat_map { |leaf| Subscript.range?(leaf) ? [leaf.begin, leaf.end, Subscript.step_of(leaf)] : [leaf] }
      end

      def lone_range?(array) = array.size == 1 && Subscript.range?(array.first)

      private

      def measure(array, depth)
        raise NArray::DimensionError, "the Array is recursive, or over #{Core::MAX_RANK} deep" if depth > Core::MAX_RANK
        return [array.size] if array.all?(Numeric)
        return [count(array.first)] if lone_range?(array)

        shapes = members(array).map { |item| shape_of_member(item, depth) }.reject { |inner| inner.first&.zero? }
        with_empty_ranges(array, shapes.size, enclosing(shapes.uniq))
      end

      # Among rows an empty Range is a row too, though an empty Array is none.
      def with_empty_ranges(array, length, inner)
        return [length] if inner.empty?

        rows = array.map { |item| item.is_a?(Array) && lone_range?(item) ? item.first : item }
        [length + rows.count { |row| Subscript.range?(row) && count(row).zero? }, *inner]
      end

      def shape_of_member(item, depth)
        case item
        when Array then measure(item, depth + 1)
        when NArray then item.shape
        else []
        end
      end

      def enclosing(shapes)
        Array.new(shapes.map(&:size).max || 0) { |axis| shapes.filter_map { |inner| inner[axis] }.max }
      end

      def members(array)
        return array if array.all?(Numeric)

        array.flat_map { |item| Subscript.range?(item) ? sequence(item) : [item] }
      end

      def sequence(range) = (range.is_a?(Range) ? range.step(1) : range).first(count(range))

      def count(range)
        raise RangeError, "#{range.inspect} has no end" unless range.begin && range.end&.finite?

        size = (range.is_a?(Range) ? range.step(1) : range).size
        size <= Int32::MAX ? size : raise(RangeError, "#{range.inspect} is too long")
      end

      def append(flat, item, shape)
        length, *inner = shape
        row = row_of(item, inner.empty?).first(length)
        if inner.empty?
          flat.concat(row.all?(Numeric) ? row : row.map { |element| single(element) })
        else
          row.each { |member| append(flat, member, inner) }
        end
        flat.concat(Array.new((length - row.size) * inner.reduce(1, :*), 0))
      end

      # A Range spreads along the last axis. Among rows it is one row.
      def row_of(item, last_axis)
        case item
        when Array then last_axis ? members(item) : item
        when NArray then item.to_a
        when nil then []
        else last_axis ? members([item]) : [item]
        end
      end

      def single(element)
        return Core.read(element, 0) if element.is_a?(NArray) && element.size == 1
        return element unless element.is_a?(Array) || element.is_a?(NArray)

        raise NArray::ShapeError, "the values are nested deeper than the array has dimensions"
      end
    end
  end
end
