# frozen_string_literal: true

module Lazulite
  # Numo's **, which does not wrap or round a whole exponent to the class of the base.
  module Powers
    # From here on every SFloat is even.
    SINGLE_PRECISION_LIMIT = 2**24

    class << self
      def of(base, exponent)
        type = Core.upcast(base.class, exponent)
        if type.include?(Integral)
          Core.deliver(of_integers(type, base, exponent), base, exponent)
        elsif type.include?(RealFloating) && may_lose_parity?(type, exponent)
          Core.deliver(with_sign(type, base, exponent), base, exponent)
        else
          Core.binary(Op::POW, base, exponent)
        end
      end

      private

      # A negative exponent gives 0, whatever the base.
      def of_integers(type, base, exponent)
        return by_number(type, base, exponent) if exponent.is_a?(Integer)

        exponent = Conversion.cast(type, exponent, base).view
        Core.apply(Op::WHERE, type, exponent < 0, 0, Core.apply(Op::TRUNC_POW, type, base, exponent))
      end

      def by_number(type, base, exponent)
        return Core.apply(Op::MULTIPLY, type, base, 0) if exponent.negative?
        return Core.apply(Op::TRUNC_POW, type, base, exponent) if exponent <= type::MAX

        Core.copy(Core.apply(Op::TRUNC_POW, UInt64, base, exponent), type)
      end

      def may_lose_parity?(type, exponent)
        return exponent.abs > SINGLE_PRECISION_LIMIT && exponent.odd? if exponent.is_a?(Integer)

        exponent.is_a?(NArray) && [type, exponent.class].map { |own| Core.kin(own, NArray) } == [SFloat, Int32]
      end

      # An odd power has the sign of its base.
      def with_sign(type, base, exponent)
        power = Core.apply(Op::POW, type, base, exponent)
        signed = Core.apply(Op::COPYSIGN, type, power, base)
        exponent.is_a?(Integer) ? signed : Core.apply(Op::WHERE, type, exponent.view & 1, signed, power)
      end
    end
  end
end
