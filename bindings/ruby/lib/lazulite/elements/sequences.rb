# frozen_string_literal: true

module Lazulite
  # Filling an array of numbers with a pattern.
  module Sequences
    # first, first + step, ... in C order.
    def seq(first = nil, step = nil) = store(progression(first || 0, step || 1))
    alias indgen seq

    # +element+ on one diagonal, and zeros elsewhere.
    def eye(element = 1, offset = 0)
      raise NArray::DimensionError, "shape #{shape} has no diagonal" if ndim < 2

      offset = Core.round(offset, Int64)
      check_offset(offset, *shape.last(2))
      store(Core.apply(Op::WHERE, self.class, diagonal_numbers.eq(offset), element, 0))
    end

    private

    def progression(first, step)
      iota = Core.reshape(Core.arange(size, self), shape)
      return iota if first.eql?(0) && step.eql?(1) && is_a?(Integral)

      first, step = [first, step].map { |number| Core.round(number, self.class) } if is_a?(Floating)
      type = progression_type(first, step)
      Core.apply(Op::ADD, type, Core.apply(Op::MULTIPLY, type, iota, step), first)
    end

    # Each element is rounded once, from double precision where the device has it.
    def progression_type(first, step)
      return first > Int64::MAX ? UInt64 : Int64 if [first, step].all?(Integer)

      wide, narrow = is_a?(ComplexParts) ? [DComplex, SComplex] : [DFloat, SFloat]
      Core.supports?(wide, self) ? wide : narrow
    end
  end
end
