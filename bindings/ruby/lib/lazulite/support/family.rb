# frozen_string_literal: true

module Lazulite
  # A namespace's set of element classes: Lazulite's own, or Cumo's. The extension defines the
  # classes, and they get their methods and constants here. Both sets include the same modules, so
  # the source asks about an array by those, and finds a class beside its own with Core.kin.
  module Family
    SIGNED = %i[Int8 Int16 Int32 Int64].freeze
    UNSIGNED = %i[UInt8 UInt16 UInt32 UInt64].freeze
    REALS = %i[SFloat DFloat].freeze
    COMPLEXES = %i[SComplex DComplex].freeze
    TYPES = [:Bit, *SIGNED, *UNSIGNED, *REALS, *COMPLEXES].freeze
    ALIASES = { Float32: :SFloat, Float64: :DFloat, Complex32: :SComplex, Complex64: :DComplex }.freeze
    NAMES = [:NArray, :NMath, *TYPES, *ALIASES.keys].freeze

    SINGLE = { EPSILON: 2.0**-23, MIN: 2.0**-126, MAX: (2 - (2.0**-23)) * (2.0**127) }.freeze
    DOUBLE = { EPSILON: Float::EPSILON, MIN: Float::MIN, MAX: Float::MAX }.freeze

    class << self
      def complete(space)
        types = TYPES.to_h { |name| [name, space.const_get(name)] }
        types.each do |name, type|
          add_methods(type, name)
          add_sizes(type, name)
          add_upcasts(type, types.values)
          add_limits(type, name)
        end
        ALIASES.each { |name, original| space.const_set(name, types[original]) }
        space.const_set(:NMath, Module.new.extend(UpcastingMathFunctions)).const_set(:TYPE, types[:DFloat])
      end

      private

      def add_methods(type, name)
        numeric = [Arithmetic, Covariance, Products, Sequences, Statistics, Totals]
        case name
        when :Bit then type.include(Logical, Statistics)
        when *REALS then type.include(RealFloating, Floating, Comparisons, Ordering, *numeric).extend(Extremes)
        when *COMPLEXES then type.include(ComplexParts, Floating, *numeric)
        else type.include(Integral, Comparisons, Ordering, *numeric).extend(Extremes)
        end
        type.include(CompensatedSum) if name in :DFloat | :DComplex
        add_math(type) if type.include?(Floating)
      end

      def add_math(type)
        functions = type.const_set(:Math, Module.new.extend(MathFunctions))
        functions.extend(RealMathFunctions) if type.include?(RealFloating)
        functions.const_set(:TYPE, type)
      end

      def add_sizes(type, name)
        bytes = Core.element_size(type)
        type.const_set(:ELEMENT_BIT_SIZE, name == :Bit ? 1 : 8 * bytes)
        type.const_set(:ELEMENT_BYTE_SIZE, name == :Bit ? 1.0 / 8 : bytes)
        type.const_set(:CONTIGUOUS_STRIDE, bytes)
      end

      def add_upcasts(type, types)
        samples = { Array => [], Integer => 1, Float => 1.0, Complex => 1i }.merge(types.zip(types).to_h)
        type.const_set(:UPCAST, samples.transform_values { |other| Core.upcast(type, other) }.freeze)
      end

      def add_limits(type, name)
        values = 2**type::ELEMENT_BIT_SIZE
        limits = case name
                 when *SIGNED then { MIN: -values / 2, MAX: (values / 2) - 1 }
                 when *UNSIGNED then { MIN: 0, MAX: values - 1 }
                 when :SFloat, :SComplex then SINGLE
                 when :DFloat, :DComplex then DOUBLE
                 end
        limits&.each { |limit, value| type.const_set(limit, value) }
      end
    end
  end
end
