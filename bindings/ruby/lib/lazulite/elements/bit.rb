# frozen_string_literal: true

module Lazulite
  # An array of 0 and 1: what comparisons give, and masks are. An element takes a byte on the device.
  class Bit
    def &(other) = Core.compute(Op::LOGICAL_AND, Bit, self, other)
    def |(other) = Core.compute(Op::LOGICAL_OR, Bit, self, other)
    def ^(other) = Core.compute(Op::LOGICAL_XOR, Bit, self, other)
    def eq(other) = Core.compute(Op::EQUAL, Bit, self, other)
    def ~ = Core.unary(Op::LOGICAL_NOT, self)

    def count_true(...) = empty? ? 0 : Reduction.new(self, ...).total(Along::COUNT).extract
    def count_false(...) = empty? ? 0 : Reduction.new(self, ...).total(Along::COUNT, ~view).extract
    alias count count_true
    alias count_1 count_true
    alias count_0 count_false

    # true or false, or a Bit array if any axis is left. As in Numo, an empty array is not all true.
    def all?(...) = !empty? && truth(Reduction.new(self, ...).total(Along::ALL))
    def any?(...) = !empty? && truth(Reduction.new(self, ...).total(Along::ANY))
    def none?(...) = empty? || (~view).all?(...)

    # The flat positions of the ones.
    def where = Conversion.to_positions(Core.nonzero(self), self)

    # Those of the ones, and those of the zeros.
    def where2 = [where, (~view).where]

    # A view of the elements of +array+ under the ones.
    def mask(array) = NArray.cast(array)[self]

    private

    def truth(result) = result.ndim.zero? ? result[0] == 1 : result
  end
end
