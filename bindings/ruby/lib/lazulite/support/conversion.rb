# frozen_string_literal: true

module Lazulite
  # Ruby's values as arrays. +like+ is an array whose device to use, or nil for the default one.
  module Conversion
    # Shorter ranges are uploaded, which also leaves a copy on the host for reads of single elements.
    LONG_RANGE = 4096

    class << self
      # What the extension's +cast+ hands on: an Array that is not plain, or an object of another kind.
      def from_other(type, object, like)
        return from_array(type, object, Nesting.shape(object), like) if object.is_a?(Array)

        cast(type, foreign(object, NArray::CastError), like)
      end

      # The same, or a number, where +base+ is a family's NArray.
      def to_any_class(base, object)
        return base.cast(foreign(object, TypeError)) unless object in Numeric | Array

        cast(type_for(base, object), object)
      end

      # +type+ itself, unless it is a family's NArray: then the class there that holds +object+.
      def type_for(type, object) = Core.element_class?(type) ? type : Core.kin(type_of!(object), type)

      # Cuts or pads with zeros to +shape+.
      def from_array(type, array, shape, like)
        if long_range?(type, array, shape)
          Core.full(type, shape, 0, like).seq(array.first.begin, Subscript.step_of(array.first))
        else
          Core.from_elements(type, shape, Nesting.elements(array, shape), like)
        end
      end

      # The class that holds +object+; nil if nothing in it says.
      def type_of(object)
        case object
        when NArray then object.class
        when Array then type_of_array(object)
        when Numeric then type_of_numbers([object])
        else raise TypeError, "#{object.class} is not a number, an Array or an NArray"
        end
      end

      def type_of!(object)
        type_of(object) or raise NArray::CastError, "the values do not tell which class of NArray to make"
      end

      # An object of some other kind, as an NArray or an Array.
      def foreign(object, error)
        return [object] if Subscript.range?(object)

        exported = MemoryView.read(object)
        return exported if exported
        raise error, "cannot make an NArray of #{object.class}" unless object.respond_to?(:to_a)

        Array.try_convert(object.to_a) or raise TypeError, "#{object.class}#to_a did not return an Array"
      end

      # What +target.store(value)+ writes, for a value that is neither an NArray nor a number.
      def storable(target, value)
        case value
        when true, false, nil then value
        when Array then from_array(target.class, value, target.shape, target)
        else raise NArray::CastError, "cannot store #{value.class} in #{target.class}"
        end
      end

      # Positions within +array+, in the class that Numo gives them.
      def to_positions(positions, array)
        Core.copy(positions, Core.kin(array.size > Int32::MAX ? Int64 : Int32, array))
      end

      private

      # One that is quicker to compute on the device than to list.
      def long_range?(type, array, shape)
        Nesting.lone_range?(array) && shape == Nesting.shape(array) && shape.first > LONG_RANGE &&
          !type.include?(Logical) &&
          Nesting.leaves(array).all? { |number| number.is_a?(Integer) && Core.round(number, type) == number }
      end

      def type_of_array(array)
        return common_type(array) if array.first.is_a?(NArray) && array.all?(NArray)

        leaves = Nesting.leaves(array)
        return Int32 if leaves.empty?

        types = [common_type(leaves.grep(NArray)), type_of_numbers(leaves.grep_v(NArray).compact)]
        types.compact.reduce { |a, b| Core.upcast(a, b) }
      end

      def common_type(arrays) = arrays.map(&:class).reduce { |so_far, type| Core.upcast(type, so_far) }

      def type_of_numbers(numbers)
        return if numbers.empty?
        return type_of_integers(numbers) if numbers.all?(Integer)
        return numbers.any?(Complex) ? DComplex : DFloat if numbers.all?(Numeric)
        return Bit if (numbers - [true, false]).empty?

        raise TypeError, "an NArray holds numbers, not #{numbers.grep_v(Numeric).first.class}"
      end

      def type_of_integers(integers)
        integers.minmax.all? { |extreme| extreme.between?(Int32::MIN, Int32::MAX) } ? Int32 : Int64
      end
    end
  end
end
