# frozen_string_literal: true

module Lazulite
  # The methods of complex numbers. Rounding, signs and random draws treat each part by itself.
  module ComplexParts
    def real = Core.apply(Op::REAL, self.class, self)
    def imag = Core.apply(Op::IMAG, self.class, self)
    def conj = Core.unary(Op::CONJ, self)
    def arg = Core.apply(Op::ATAN2, part_type, imag, real)
    alias angle arg

    # The array times i.
    def im = Core.deliver(from_parts(-imag, real), self)

    def real=(value)
      store(from_parts(value, imag))
    end

    def imag=(value)
      store(from_parts(real, value))
    end

    def set_real(value) = self.real = value
    def set_imag(value) = self.imag = value

    def sign = on_parts(Op::SIGN)
    def isposinf = real.isposinf | imag.isposinf
    def isneginf = real.isneginf | imag.isneginf

    def copysign(other)
      type = Core.upcast(self.class, other)
      return cast_to(type).copysign(other) unless is_a?(type)

      signs = Conversion.cast(type, other, self)
      Core.deliver(from_parts(real.copysign(signs.real), imag.copysign(signs.imag)), self, other)
    end

    def rand(first = Complex(1, 1), second = nil)
      low, high = second ? [first, second] : [0, first]
      store(from_parts(new_part.rand(low.real, high.real), new_part.rand(low.imag, high.imag)))
    end

    def rand_norm(mean = 0, deviation = 1)
      store(from_parts(new_part.rand_norm(mean.real, deviation), new_part.rand_norm(mean.imag, deviation)))
    end

    private

    def part_type = Core.kin(is_a?(Core.kin(SComplex, self)) ? SFloat : DFloat, self)

    def new_part = Core.full(part_type, shape, 0, self)

    def from_parts(real, imag) = Core.apply(Op::MAKE_COMPLEX, part_type, real, imag)

    def on_parts(operation) = Core.deliver(from_parts(Core.unary(operation, real), Core.unary(operation, imag)), self)
  end
end
