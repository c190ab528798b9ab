# frozen_string_literal: true

module Lazulite
  # What a list of subscripts selects: a view, and the vectors of indices to pick from its axes.
  # The extension reads and writes elements and strided views itself, and hands the rest to get and set.
  class Indexing
    class << self
      def get(array, subscripts)
        return array.ndim.zero? ? array[0] : array.dup if subscripts.empty?

        selected = new(array, subscripts).selected
        subscripts.all?(Numeric) ? selected.extract : selected
      end

      def set(array, subscripts, value)
        return array.store(value) if subscripts.empty?
        if value.is_a?(Array) && subscripts.all?(Numeric) && Nesting.shape(value).reduce(:*) != 1
          raise NArray::ShapeError, "one element cannot hold an Array of shape #{Nesting.shape(value)}"
        end

        if fills_mask?(array, subscripts, value)
          Core.store(array, Core.apply(Op::WHERE, array.class, subscripts.first, value, array))
        else
          new(array, subscripts).store(value)
        end
      end

      private

      # Then the count of elements is not needed, and nothing waits for the device.
      def fills_mask?(array, subscripts, value)
        mask = subscripts.first
        subscripts.size == 1 && mask.is_a?(Bit) && mask.shape == array.shape && value.is_a?(Numeric) &&
          !Core.selection?(array)
      end
    end

    def initialize(array, subscripts, keep_axes: false)
      raise NArray::ShapeError, "cannot index an empty array" if array.empty? && !subscripts.all?(Bit)

      @keep_axes = keep_axes
      if subscripts.all?(Numeric) && !keep_axes
        resolve(array, subscripts.map(&:to_int))
      elsif subscripts.size == 1 && Core.flat?(subscripts.first)
        resolve_flat(array, subscripts.first)
      else
        resolve(array, subscripts)
      end
    end

    def selected
      result = picks? ? Layout.pick(@view, @picks) : @view
      return result.dup if picks? && result.ndim > @view.ndim

      Core.mark_axes(result, @marks)
    end

    def store(value)
      return Layout.scatter(@view, @picks, value) if picks? && (value.is_a?(Numeric) || value.is_a?(NArray))

      (picks? ? Layout.pick(@view, @picks) : @view).store(value)
    end

    private

    def picks? = @picks.any?(NArray)

    def resolve_flat(array, item)
      flat = array.ndim == 1 ? array : Layout.flatten(array)
      return resolve(flat, [item]) unless item.is_a?(Array) || item.is_a?(NArray)

      @view = flat
      @marks = 0
      @picks = [flat_indices(array, item)]
    end

    def flat_indices(array, item)
      return Subscript.upload(item, array.size, array) if item.is_a?(Array)
      raise IndexError, "an index array has at least 1 dimension" if item.ndim.zero? && !item.is_a?(Bit)
      return Subscript.integers(item) unless item.is_a?(Bit)
      return Core.nonzero(item) if item.shape == array.shape

      raise NArray::ShapeError, "a mask of shape #{item.shape} cannot index an array of shape #{array.shape}"
    end

    def resolve(array, subscripts)
      items, lists, @marks = Core.resolve(array, @keep_axes, *subscripts)
      @view = Layout.slice(array, items)
      @picks = lists.zip(@view.shape).map { |list, length| list.equal?(true) || Subscript.vector(list, length, array) }
    end
  end
end
