# frozen_string_literal: true

module Lazulite
  # The methods of Bit, an array of 0 and 1: what comparisons give, and masks are. An element takes a
  # byte on the device. The extension has count_true, all?, any? and where.
  module Logical
    def &(other) = Core.compute(Op::LOGICAL_AND, Bit, self, other)
    def |(other) = Core.compute(Op::LOGICAL_OR, Bit, self, other)
    def ^(other) = Core.compute(Op::LOGICAL_XOR, Bit, self, other)
    def eq(other) = Core.compute(Op::EQUAL, Bit, self, other)
    def ~ = Core.unary(Op::LOGICAL_NOT, self)

    def count_false(...) = empty? ? 0 : Reduction.new(self, ...).total(Along::COUNT, ~view).extract
    alias count count_true
    alias count_1 count_true
    alias count_0 count_false

    def none?(...) = empty? || (~view).all?(...)

    # The flat positions of the ones, and those of the zeros.
    def where2 = [where, (~view).where]

    # A view of the elements of +array+ under the ones.
    def mask(array) = Core.kin(NArray, self).cast(array)[self]
  end
end
