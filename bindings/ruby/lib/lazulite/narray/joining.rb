# frozen_string_literal: true

module Lazulite
  # Joining arrays, and splitting one into views.
  class NArray
    class << self
      # Arrays with fewer dimensions gain leading ones of length 1.
      def concatenate(arrays, axis: 0)
        parts = cast_all(arrays)
        ndim = parts.map(&:ndim).max || 0
        axis = Axes.one(axis, ndim, ArgumentError)
        Core.concat(parts.map { |part| part.ndim == ndim ? part : Core.slice(part, Array.new(ndim - part.ndim)) }, axis)
      end

      def vstack(arrays) = concatenate(with_new_axes(arrays, [[nil, nil], [nil]]), axis: 0)
      def column_stack(arrays) = concatenate(with_new_axes(arrays, [[nil, nil], [true, nil]]), axis: 1)

      def dstack(arrays)
        concatenate(with_new_axes(arrays, [[nil, nil, nil], [nil, true, nil], [true, true, nil]]), axis: 2)
      end

      def hstack(arrays)
        parts = cast_all(arrays)
        concatenate(parts, axis: parts.any? { |part| part.ndim > 1 } ? 1 : 0)
      end

      private

      def cast_all(arrays)
        raise TypeError, "expected an Array of arrays to join, not #{arrays.class}" unless arrays in Array

        type = Conversion.type_for(self, arrays)
        like = arrays.grep(NArray).first
        arrays.map do |part|
          raise TypeError, "cannot join #{part.class} to an array" unless part in NArray | Array | Numeric

          Conversion.cast(type, part.is_a?(Numeric) ? [part] : part, like)
        end
      end

      # +items_by_ndim+ says where the new axes go in an array of 0, 1, ... dimensions.
      def with_new_axes(arrays, items_by_ndim)
        cast_all(arrays).map { |part| Core.slice(part, items_by_ndim.fetch(part.ndim, [])) }
      end
    end

    def concatenate(*arrays, axis: 0)
      joined = self.class.concatenate([self, *arrays], axis: Axes.one(axis, ndim, ArgumentError) - ndim)
      joined.ndim == ndim ? joined : raise(ShapeError, "cannot join #{joined.ndim} dimensions to shape #{shape}")
    end

    # With no axis, both are flattened.
    def append(other, axis: nil)
      other = Conversion.cast(self.class, other, self)
      return self.class.concatenate([self, other].map { |part| Core.reshape(part, [part.size]) }) unless axis
      raise DimensionError, "cannot append shape #{other.shape} to shape #{shape}" if other.ndim != ndim

      concatenate(other, axis:)
    end

    # Cuts into a number of nearly equal pieces, or before each of a list of positions.
    def split(cuts, axis: 0)
      axis = Axes.one(axis, ndim, ArgumentError)
      [0, *cut_positions(cuts, shape[axis]), shape[axis]].each_cons(2).map do |start, stop|
        Layout.slice(self, Axes.index_on(axis, [start, stop, 1]))
      end
    end

    def vsplit(cuts) = split(cuts, axis: 0)
    def hsplit(cuts) = split(cuts, axis: 1)
    def dsplit(cuts) = split(cuts, axis: 2)

    private

    def cut_positions(cuts, length)
      return cuts.to_a if cuts.is_a?(Array) || cuts.is_a?(NArray)
      raise TypeError, "split takes a count or a list of positions, not #{cuts.class}" unless cuts.is_a?(Integer)

      each_has, longer = length.divmod(cuts)
      raise ArgumentError, "cannot split into #{cuts} pieces" unless cuts.between?(1, Int32::MAX)

      (1...cuts).map { |piece| (piece * each_has) + [piece, longer].min }
    end
  end
end
