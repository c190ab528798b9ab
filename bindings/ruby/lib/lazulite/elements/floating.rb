# frozen_string_literal: true

module Lazulite
  # The methods of floats, real and complex.
  module Floating
    def floor = on_parts(Op::FLOOR)
    def ceil = on_parts(Op::CEIL)
    def trunc = on_parts(Op::TRUNC)

    # Halves go away from zero.
    def round = on_parts(Op::ROUND_AWAY)

    # Halves go to the even neighbour.
    def rint = on_parts(Op::ROUND)

    def isnan = Core.unary(Op::ISNAN, self)
    def isinf = Core.unary(Op::ISINF, self)
    def isfinite = Core.unary(Op::ISFINITE, self)

    # base**first, base**(first + step), ...
    def logseq(first, step, base = nil)
      wide = Core.upcast(self.class, DFloat)
      exponents = Core.full(Core.supports?(wide, self) ? wide : self.class, shape, 0, self)
      exponents.seq(Core.round(first, self.class), Core.round(step, self.class))
      store(Core.apply(Op::POW, exponents.class, base || 10, exponents))
    end
  end

  # The methods of real floats. The extension has rand and rand_norm.
  module RealFloating
    def isposinf = eq(Float::INFINITY)
    def isneginf = eq(-Float::INFINITY)
    def signbit = Core.unary(Op::SIGNBIT, self)
    def copysign(other) = Core.binary(Op::COPYSIGN, self, other)

    # [fractional part, whole part]
    def modf
      whole = view.trunc
      [Core.deliver(Core.apply(Op::WHERE, self.class, isinf, 0, view - whole).copysign(view), self), whole]
    end

    private

    def on_parts(operation) = Core.unary(operation, self)
  end
end
