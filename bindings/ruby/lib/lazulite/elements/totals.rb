# frozen_string_literal: true

module Lazulite
  # Reductions take axes, by position or as axis:, and keepdims: and nan:. One that leaves no axis
  # reads its result and returns a Ruby number. With keepdims: true the result stays on the device.
  # The extension has sum and prod.
  module Totals
    def cumsum(...) = running(Along::CUMSUM, Reduction.new(self, ...))
    def cumprod(...) = running(Along::CUMPROD, Reduction.new(self, ...))

    private

    # With nan: true, a NaN stays until there is a number before it.
    def running(kind, reduction)
      totals = reduction.sweep(kind, skip_nan: reduction.nan?)
      return Core.deliver(totals, self) unless reduction.nan?

      leading = reduction.sweep(Along::CUMPROD, Core.copy(isnan, UInt8))
      Core.deliver(Core.apply(Op::WHERE, self.class, leading, self, totals), self)
    end
  end
end
