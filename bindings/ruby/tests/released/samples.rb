# frozen_string_literal: true

require "lazulite"

# What the .marshal files beside this one hold: for each class, a Hash of the arrays in FORMS.
# The gem of commit 147fb75 wrote them, on a little-endian machine, with `ruby samples.rb`.
# They stand for users' files, so never write them again with a later gem.
module Samples
  def self.signed(bits) = [-(2**(bits - 1)), (2**(bits - 1)) - 1, -1, *0..8]
  def self.unsigned(bits) = [(2**bits) - 1, 2**(bits - 1), *0..9]
  def self.complex(parts) = parts.zip(parts.rotate(5)).map { |real, imag| Complex(real, imag) }

  def self.floats(largest, least, epsilon)
    [-0.0, 0.0, Float::NAN, Float::INFINITY, -Float::INFINITY, largest, -largest, least, 1 + epsilon, 1.5, -2.25, 3.0]
  end

  SINGLE = floats((2 - (2.0**-23)) * (2.0**127), 2.0**-149, 2.0**-23).freeze
  DOUBLE = floats(Float::MAX, 0.0.next_float, Float::EPSILON).freeze

  ELEMENTS = {
    Bit: [1, 0, 1, 1, 0, 0, 0, 1, 1, 1, 0, 1],
    Int8: signed(8), Int16: signed(16), Int32: signed(32), Int64: signed(64),
    UInt8: unsigned(8), UInt16: unsigned(16), UInt32: unsigned(32), UInt64: unsigned(64),
    SFloat: SINGLE, DFloat: DOUBLE, SComplex: complex(SINGLE), DComplex: complex(DOUBLE)
  }.freeze

  # How each array is made from a 3x4 matrix of the ELEMENTS, its shape, and which of them it holds.
  FORMS = {
    whole: [:itself.to_proc, [3, 4], [*0..11]],
    transposed: [:transpose.to_proc, [4, 3], [0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11]],
    strided: [->(matrix) { matrix[1..2, 3.step(0, -2)] }, [2, 2], [7, 5, 11, 9]],
    index_view: [->(matrix) { matrix[[2, 0], [1, 1, 2]] }, [2, 3], [9, 9, 10, 1, 1, 2]],
    byte_swapped: [:to_swapped.to_proc, [3, 4], [*0..11]],
    no_dimensions: [->(matrix) { matrix.class.cast(matrix[0]) }, [], [0]],
    empty: [->(matrix) { matrix.class.new(0) }, [0], []],
    empty_axis: [->(matrix) { matrix.class.new(2, 0, 3) }, [2, 0, 3], []]
  }.freeze

  def self.path(name) = File.join(__dir__, "#{name}.marshal")

  def self.write
    ELEMENTS.each do |name, elements|
      matrix = Lazulite.const_get(name).cast(elements.each_slice(4).to_a)
      File.binwrite(path(name), Marshal.dump(FORMS.transform_values { |make, *| make.call(matrix) }))
    end
  end
end

Samples.write if $PROGRAM_NAME == __FILE__
