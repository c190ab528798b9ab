# frozen_string_literal: true

module Lazulite
  # Functions of real and complex floats. A module that they extend casts the arguments to its TYPE.
  module MathFunctions
    def sqrt(x) = evaluate(Op::SQRT, x)
    def exp(x) = evaluate(Op::EXP, x)
    def exp2(x) = evaluate(Op::EXP2, x)
    def exp10(x) = evaluate(Op::EXP10, x)
    def log(x) = evaluate(Op::LOG, x)
    def log2(x) = evaluate(Op::LOG2, x)
    def log10(x) = evaluate(Op::LOG10, x)
    def sin(x) = evaluate(Op::SIN, x)
    def cos(x) = evaluate(Op::COS, x)
    def tan(x) = evaluate(Op::TAN, x)
    def asin(x) = evaluate(Op::ASIN, x)
    def acos(x) = evaluate(Op::ACOS, x)
    def atan(x) = evaluate(Op::ATAN, x)
    def sinh(x) = evaluate(Op::SINH, x)
    def cosh(x) = evaluate(Op::COSH, x)
    def tanh(x) = evaluate(Op::TANH, x)
    def asinh(x) = evaluate(Op::ASINH, x)
    def acosh(x) = evaluate(Op::ACOSH, x)
    def atanh(x) = evaluate(Op::ATANH, x)

    # Of a complex number, the principal root.
    def cbrt(x)
      type = type_for(x)
      return evaluate(Op::CBRT, x) unless type.include?(ComplexParts)

      Core.deliver(Core.apply(Op::POW, type, x, 1.0 / 3), x)
    end

    # sin(x) / x, and 1 at 0.
    def sinc(x)
      values = Conversion.cast(type_for(x), x).view
      Core.deliver(Core.apply(Op::WHERE, values.class, values.eq(0), 1, sin(values) / values), x)
    end

    private

    def type_for(*) = self::TYPE

    def evaluate(operation, x) = Core.compute(operation, type_for(x), x)
  end

  # Functions of real floats alone.
  module RealMathFunctions
    # It takes any float to 0 or Infinity, and fits the Int32 that the library's ldexp takes.
    EXPONENT_LIMIT = 4096
    private_constant :EXPONENT_LIMIT

    def erf(x) = evaluate(Op::ERF, x)
    def erfc(x) = evaluate(Op::ERFC, x)
    def log1p(x) = evaluate(Op::LOG1P, x)
    def expm1(x) = evaluate(Op::EXPM1, x)
    def atan2(y, x) = Core.compute(Op::ATAN2, type_for(y, x), y, x)
    def hypot(x, y) = Core.compute(Op::HYPOT, type_for(x, y), x, y)

    def ldexp(x, exponent)
      type = type_for(x, exponent)
      exponent = Conversion.cast(type, exponent).view.clip(-EXPONENT_LIMIT, EXPONENT_LIMIT) if exponent.is_a?(NArray)
      Core.compute(Op::LDEXP, type, x, exponent)
    end

    # [mantissa, exponent]
    def frexp(x)
      exponent = Core.apply(Op::FREXP_EXPONENT, type_for(x), x)
      [evaluate(Op::FREXP_MANTISSA, x), exponent]
    end
  end

  # Those of NMath, which take arrays of any class. Integers are taken as its TYPE, a DFloat.
  module UpcastingMathFunctions
    include MathFunctions
    include RealMathFunctions

    private

    def type_for(first, second = first)
      return first.class if first.is_a?(Floating) && second.equal?(first)

      type = Conversion.type_of!(first)
      type = Core.upcast(type, Conversion.type_of!(second)) unless second.equal?(first)
      raise TypeError, "NMath takes numbers, not Bit" if type.include?(Logical)

      type.include?(Floating) ? Core.kin(type, self::TYPE) : self::TYPE
    end
  end
end
