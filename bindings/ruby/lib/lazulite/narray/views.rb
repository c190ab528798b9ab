# frozen_string_literal: true

module Lazulite
  # Other arrangements of the same elements. A write to a view shows in its base.
  class NArray
    # A view that operations write their result into: <tt>a.inplace * 2 + 1</tt> changes +a+.
    def inplace = view.inplace!
    def inplace! = Core.mark_inplace(self, true)
    def out_of_place! = Core.mark_inplace(self, false)
    alias not_inplace! out_of_place!

    # The elements at [rows[0], columns[0]], [rows[1], columns[1]] and so on.
    def at(*lists)
      raise ArgumentError, "at takes a list for each of the #{ndim} axes, not #{lists.size}" if lists.size != ndim

      indices = lists.zip(shape).map { |list, length| Core.index_vector(list, length, self) }
      sizes = indices.map(&:size)
      raise ShapeError, "the index lists must have one length, not #{sizes}" if sizes.uniq.size != 1

      Layout.rearrange(self) { |source| Core.select(source, indices) }
    end

    # A copy. One length may be nil or true, for whatever is left.
    def reshape(*lengths) = Core.mark_byte_swapped(Core.reshaped_copy(self, complete_shape(lengths)), byte_swapped?)

    def reshape!(*lengths)
      raise ShapeError, "reshape! needs a contiguous array; reshape copies any" unless contiguous?

      Core.become(self, Core.reshape(self, complete_shape(lengths)))
    end

    # With no axes, reverses them all. Fewer than all permute the first ones, or if negative the last.
    def transpose(*axes)
      order = axes.empty? ? (0...ndim).to_a.reverse : permutation(axes)
      Layout.rearrange(self) { |source| Core.permute(source, order) }
    end

    def swapaxes(first, second)
      order = (0...ndim).to_a
      first, second = [first, second].map { |axis| Axes.one(axis, ndim) }
      order[first] = second
      order[second] = first
      transpose(*order)
    end

    def expand_dims(axis) = Layout.slice(self, Axes.index_on(Axes.one(axis, ndim + 1), nil))

    def reverse(*axes, axis: nil)
      flipped = Core.axes(self, *[*axes, axis].flatten.compact)
      Layout.rearrange(self) { |source| Core.flip(source, flipped) }
    end

    def fliplr = reverse(1)
    def flipud = reverse(0)

    # Quarter turns, from the first of +axes+ toward the second.
    def rot90(turns = 1, axes = [0, 1])
      turns = Integer(turns)
      axes = Array.try_convert(axes) or raise TypeError, "rot90 takes an Array of two axes"
      case turns % 4
      when 0 then view
      when 2 then reverse(*axes)
      else swapaxes(*axes).reverse(turns % 4 == 1 ? axes.first : axes.last)
      end
    end

    def row_major? = true
    def column_major? = false
    def fortran_contiguous? = Core.view?(self) && transpose.contiguous?

    private

    def complete_shape(lengths)
      known = lengths.grep(Integer)
      open = lengths.count { |length| length in nil | true }
      if lengths.empty? || open > 1 || known.size + open != lengths.size
        raise ArgumentError, "a shape is Integers and at most one nil or true, not #{lengths}"
      end

      rest = size / [known.reduce(1, :*), 1].max
      complete = lengths.map { |length| length.is_a?(Integer) ? length : rest }
      complete.reduce(:*) == size ? complete : raise(ArgumentError, "cannot reshape #{shape} to #{lengths}")
    end

    def permutation(axes)
      count = axes.size
      if axes.all?(Integer) && count <= ndim
        return axes + (count...ndim).to_a if axes.sort == (0...count).to_a
        return (0...ndim - count).to_a + axes if axes.sort == (-count..-1).to_a
      end
      raise ArgumentError, "#{axes} is not a permutation of the first or last axes of shape #{shape}"
    end
  end
end
