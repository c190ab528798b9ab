# frozen_string_literal: true

module Lazulite
  # The methods of integers. The extension has rand.
  module Integral
    def &(other) = Core.binary(Op::BITWISE_AND, self, other)
    def |(other) = Core.binary(Op::BITWISE_OR, self, other)
    def ^(other) = Core.binary(Op::BITWISE_XOR, self, other)
    def <<(other) = Core.binary(Op::BITWISE_LEFT_SHIFT, self, other)
    def >>(other) = Core.binary(Op::BITWISE_RIGHT_SHIFT, self, other)
    def ~ = Core.unary(Op::BITWISE_INVERT, self)

    # The lowest value of a signed class has none.
    def abs
      magnitudes = Core.apply(Op::ABS, self.class, self)
      magnitudes = Core.check(Check::ABS_FITS, magnitudes, view > self.class::MIN) if self.class::MIN.negative?
      Core.deliver(magnitudes, self)
    end

    def round = view
    alias floor round
    alias ceil round
    alias trunc round
    alias rint round

    # How often each value occurs along the last axis, or the sum of its weights.
    def bincount(weights = nil, minlength: nil)
      lowest, highest = minmax.map(&:to_i)
      raise ArgumentError, "bincount takes no negative value, but the array has #{lowest}" if lowest.negative?

      check_weights(weights) if weights
      type = Core.kin(count_type(weights), self)
      counts = Core.full(type, [*shape[0...-1], [highest + 1, minlength || 0].max], 0, self)
      rows = (0...ndim - 1).map { |axis| Layout.iota(self, axis) }
      Core.scatter(counts, [*rows, Layout.strided(self)], weights || 1, Op::ADD)
    end

    private

    def check_weights(weights)
      lengths = weights.is_a?(NArray) ? weights.shape : NArray.array_shape(weights)
      raise NArray::ShapeError, "weights of shape #{lengths} do not match shape #{shape}" if lengths.last != shape.last
    end

    def count_type(weights)
      return weights.is_a?(NArray) && weights.is_a?(Core.kin(SFloat, weights)) ? SFloat : DFloat if weights

      size > UInt32::MAX ? UInt64 : UInt32
    end
  end
end
