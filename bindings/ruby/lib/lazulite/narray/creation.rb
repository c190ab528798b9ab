# frozen_string_literal: true

module Lazulite
  # An array of numbers of one class, with the methods and the rules of Numo::NArray.
  class NArray
    class << self
      def zeros(*shape) = new(*shape)
      def ones(*shape) = new(*shape).fill(1)
      def eye(*shape) = new(*(shape.size == 1 ? shape * 2 : shape)).eye
      def linspace(first, last, count = 100) = new(count).seq(first, spacing(first, last, count))

      def logspace(first, last, count = 50, base = 10)
        new(count).logseq(first, spacing(first, last, count), base)
      end

      # Zeros, with the shape of a number, an Array or an NArray.
      def new_like(object)
        shape = object.is_a?(NArray) ? object.shape : array_shape(object)
        (self == NArray ? Conversion.type_of!(object) : self).new(shape)
      end

      # Starts the random numbers again from +seed+, and returns the seed before.
      def srand(seed = Random.new_seed) = Core.seed(seed.to_int % (2**64))

      private

      def spacing(first, last, count) = count > 1 ? (last - first) / (count - 1.0) : 0
    end

    # The elements start as zeros, which take no memory until they have to be stored.
    def initialize(*shape)
      shape = shape.first if shape.size == 1 && shape.first.is_a?(Array)
      Core.become(self, Core.full(self.class, shape, 0, nil))
    end

    def initialize_copy(original)
      Core.become(self, Core.mark_byte_swapped(Core.copy(original, self.class), original.byte_swapped?))
    end

    def copy = Core.copy(self, self.class)
    def new_fill(value) = Core.full(self.class, shape, value, self)
    def new_zeros = new_fill(0)
    def new_ones = new_fill(1)
    alias new_narray new_zeros

    def fill(value) = Core.store(self, value)

    # An NArray broadcasts. An Array is cut, or padded with zeros.
    def store(value) = Core.store(self, Conversion.storable(self, value))

    def allocate = Core.freed?(self) ? Core.mark_freed(self, false) : self

    # Gives up the array's memory now. It cannot be read until it is written. A view has none to give up.
    def free = Core.view?(self) ? self : Core.mark_freed(fill(0), true)

    def empty? = size.zero?
    alias length size
    alias total size
    alias rank ndim
  end
end
