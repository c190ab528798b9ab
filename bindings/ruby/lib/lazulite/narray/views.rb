# frozen_string_literal: true

module Lazulite
  # Other arrangements of the same elements. A write to a view shows in its base. The extension has
  # view, flatten, reshape, transpose, swapaxes, expand_dims and diagonal.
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

    def reshape!(*lengths)
      raise ShapeError, "reshape! needs a contiguous array; reshape copies any" unless contiguous?

      Core.become(self, Core.reshape(self, reshape(*lengths).shape))
    end

    def reverse(*axes, axis: nil)
      flipped = axes.empty? ? Core.axes(self, axis:) : Core.axes(self, *[*axes, axis].flatten.compact)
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
  end
end
