# frozen_string_literal: true

module Lazulite
  # An array of numbers of one class, with the methods and the rules of Numo::NArray.
  class NArray
    # The version of Numo::NArray whose API this is.
    VERSION = "0.9.2.1"

    class << self
      def ones(*shape) = new(*shape).fill(1)
      def eye(*shape) = new(*(shape.size == 1 ? shape * 2 : shape)).eye
      def linspace(first, last, count = 100) = new(count).seq(first, spacing(first, last, count))

      def logspace(first, last, count = 50, base = 10)
        new(count).logseq(first, spacing(first, last, count), base)
      end

      # Zeros, with the shape of a number, an Array or an NArray.
      def new_like(object)
        shape = object.is_a?(NArray) ? object.shape : array_shape(object)
        Conversion.type_for(self, object).new(shape)
      end

      # Starts the random numbers again from +seed+, and returns the seed before.
      def srand(seed = Random.new_seed) = Core.seed(seed.to_int % (2**64))

      private

      def spacing(first, last, count) = count > 1 ? (last - first) / (count - 1.0) : 0
    end

    def copy = Core.copy(self, self.class)
    def new_fill(value) = Core.full(self.class, shape, value, self)
    def new_zeros = new_fill(0)
    def new_ones = new_fill(1)
    alias new_narray new_zeros

    def allocate = Core.freed?(self) ? Core.mark_freed(self, false) : self

    # Gives up the array's memory now. It cannot be read until it is written. A view has none to give up.
    def free = Core.view?(self) ? self : Core.mark_freed(fill(0), true)

    alias length size
    alias total size
    alias rank ndim
  end
end
