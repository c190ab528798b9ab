# frozen_string_literal: true

module Lazulite
  # The elementwise methods of real numbers.
  module Comparisons
    def gt(other) = compare(Op::GREATER, other)
    def ge(other) = compare(Op::GREATER_EQUAL, other)
    def lt(other) = compare(Op::LESS, other)
    def le(other) = compare(Op::LESS_EQUAL, other)
    alias > gt
    alias >= ge
    alias < lt
    alias <= le

    # The remainder has the sign of the dividend, as in C.
    def %(other) = Core.binary(Op::FMOD, self, other)

    # [self / other, self % other]
    def divmod(other)
      type = Core.upcast(self.class, other)
      remainder = Core.apply(Op::FMOD, type, self, other)
      [Core.compute(Op::DIVIDE, type, self, other), remainder]
    end

    # Either bound may be nil. One that is NaN holds nothing back.
    def clip(min, max)
      raise ArgumentError, "clip needs a min or a max" unless min || max

      low, high = [min, max].map { |bound| bound && to_bound(bound) }
      clipped = limit(limit(self, Op::LESS, low), Op::GREATER, high)
      Core.deliver(low && high ? require_order(clipped, low, high) : clipped, self, min, max)
    end

    private

    def to_bound(bound)
      bound.is_a?(Numeric) ? Core.round(bound, self.class) : Conversion.cast(self.class, bound, self)
    end

    def limit(values, beyond, bound)
      bound ? Core.apply(Op::WHERE, self.class, Core.apply(beyond, self.class, values, bound), bound, values) : values
    end

    def require_order(clipped, low, high)
      unless low.is_a?(Numeric) && high.is_a?(Numeric)
        return Core.check(Check::CLIP_ORDER, clipped, ~Core.apply(Op::GREATER, self.class, low, high))
      end

      low > high ? raise(NArray::OperationError, "min #{low} is above max #{high}") : clipped
    end

    def compare(operation, other)
      raise NArray::CastError, "complex numbers have no order" if other.is_a?(Complex) || other.is_a?(ComplexParts)

      Core.binary(operation, self, other)
    end
  end

  # The class methods of real numbers. NaN loses, unless nan: true.
  module Extremes
    def maximum(left, right, nan: false) = Core.apply(nan ? Op::MAXIMUM : Op::FMAX, self, left, right)
    def minimum(left, right, nan: false) = Core.apply(nan ? Op::MINIMUM : Op::FMIN, self, left, right)
  end
end
