# frozen_string_literal: true

# Gives each element class its methods and constants.
module Lazulite
  SIGNED = [Int8, Int16, Int32, Int64].freeze
  UNSIGNED = [UInt8, UInt16, UInt32, UInt64].freeze
  REALS = [SFloat, DFloat].freeze
  COMPLEXES = [SComplex, DComplex].freeze
  TYPES = [Bit, *SIGNED, *UNSIGNED, *REALS, *COMPLEXES].freeze

  numeric = [Arithmetic, Products, Sequences, Totals]
  Integral.include(Comparisons, Ordering, *numeric)
  RealFloating.include(Floating, Statistics, Comparisons, Ordering, *numeric)
  ComplexParts.include(Floating, Statistics, *numeric)

  (SIGNED + UNSIGNED).each { |type| type.include(Integral).extend(Extremes) }
  REALS.each { |type| type.include(RealFloating).extend(Extremes) }
  COMPLEXES.each { |type| type.include(ComplexParts) }
  [DFloat, DComplex].each { |type| type.include(CompensatedSum) }

  TYPES.each do |type|
    bytes = Core.element_size(type)
    type.const_set(:ELEMENT_BIT_SIZE, type == Bit ? 1 : 8 * bytes)
    type.const_set(:ELEMENT_BYTE_SIZE, type == Bit ? 1.0 / 8 : bytes)
    type.const_set(:CONTIGUOUS_STRIDE, bytes)

    samples = { Array => [], Integer => 1, Float => 1.0, Complex => 1i }.merge(TYPES.zip(TYPES).to_h)
    type.const_set(:UPCAST, samples.transform_values { |other| Core.upcast(type, other) }.freeze)
  end

  (SIGNED + UNSIGNED).each do |type|
    values = 2**type::ELEMENT_BIT_SIZE
    type.const_set(:MIN, SIGNED.include?(type) ? -values / 2 : 0)
    type.const_set(:MAX, type::MIN + values - 1)
  end

  single = { EPSILON: 2.0**-23, MIN: 2.0**-126, MAX: (2 - (2.0**-23)) * (2.0**127) }
  double = { EPSILON: Float::EPSILON, MIN: Float::MIN, MAX: Float::MAX }
  { SFloat => single, SComplex => single, DFloat => double, DComplex => double }.each do |type, limits|
    limits.each { |name, value| type.const_set(name, value) }

    functions = type.const_set(:Math, Module.new.extend(MathFunctions))
    functions.extend(RealMathFunctions) if REALS.include?(type)
    functions.const_set(:TYPE, type)
  end

  class NArray
    # The version of Numo::NArray whose API this is.
    VERSION = "0.9.2.1"
  end
end
