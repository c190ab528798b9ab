# frozen_string_literal: true

module Lazulite
  # Between classes of array, and to and from Ruby's values.
  class NArray
    class << self
      # As cast, but with at least one dimension, and an NArray keeps its class.
      def asarray(object)
        case object
        when NArray then object.ndim.zero? ? object.expand_dims(0) : object
        when Numeric, Range then self[object]
        else cast(object)
        end
      end

      # A copy of what +object+ exports as a MemoryView. NArray takes the class from its format.
      def from_memory_view(object)
        cast(MemoryView.read(object) || raise(TypeError, "#{object.class} exports no MemoryView"))
      end

      def array_type(object) = Conversion.type_of(object)&.then { |type| Core.kin(type, self) }
      def array_shape(object) = object.is_a?(Array) ? Nesting.shape(object) : []
      def upcast(other) = self::UPCAST[other]

      # Reads numbers laid out as text: rows end at a newline or a semicolon, matrices at an empty line.
      def parse(text, split1d: /\s+/, split2d: /;|$/, split3d: /\n\s*\n/)
        matrices = pieces(text, split3d).map do |matrix|
          pieces(matrix, split2d).map { |row| pieces(row, split1d).map { |word| parse_number(word) } }
        end
        cast(matrices.size == 1 ? matrices.first : matrices)
      end

      private

      def pieces(text, separator) = text.split(separator).map(&:strip).reject(&:empty?)

      def parse_number(word)
        { "true" => true, "false" => false, "nil" => nil }.fetch(word) do
          number = Integer(word, exception: false) || Float(word, exception: false) || Complex(word, exception: false)
          # Complex() also reads fractions and polar forms, which mean something else as Ruby.
          number && !word.match?(%r{[/@]}) ? number : raise(ArgumentError, "#{word.inspect} is not a number")
        end
      end
    end

    def cast_to(type) = type.cast(self)
    def coerce_cast(_type) = nil

    def to_i = only_element(Integer).to_i
    def to_f = only_element(Float).to_f
    def to_c = only_element(Complex).to_c

    # Whether the shapes and all elements are equal. +eq+ compares element by element.
    def ==(other)
      return false unless other.is_a?(NArray) || other.is_a?(Numeric) || other.respond_to?(:to_a)

      other = Conversion.cast(self.class, other, self) unless other.is_a?(NArray)
      shape == other.shape && (empty? || Core.apply(Op::EQUAL, Core.upcast(self.class, other), self, other).all?)
    end

    private

    def only_element(kind)
      size == 1 ? Core.read(self, 0) : raise(TypeError, "can't convert #{self.class} of shape #{shape} into #{kind}")
    end
  end
end
