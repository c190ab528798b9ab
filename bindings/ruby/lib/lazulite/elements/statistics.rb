# frozen_string_literal: true

module Lazulite
  # Averages, which take the arguments that Totals describes. Those of integers and Bit are DFloat.
  # The extension has mean, and var and stddev, which are a sample's: they divide by n - 1.
  module Statistics
    def rms(...)
      reals = is_a?(ComplexParts) ? abs : self
      squares = Core.apply(Op::SQUARE, Core.upcast(reals.class, 1.0), reals)
      Core.unary(Op::SQRT, Reduction.new(self, ...).total(Along::MEAN, squares)).extract
    end
  end
end
