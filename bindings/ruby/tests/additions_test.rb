# frozen_string_literal: true

require_relative "helper"

# Numo's other names for its classes, and what numo-narray-alt adds.
class AdditionsTest < LazuliteTest
  def test_the_other_names
    assert_equal [SFloat, DFloat, SComplex, DComplex], [Float32, Float64, Complex32, Complex64]
  end

  def test_argsort_counts_along_its_axis
    array = DFloat[[3, 1, 2], [0, 5, 0]]

    assert_array Int32, [[1, 2, 0], [0, 2, 1]], array.argsort
    assert_array Int32, [[1, 0, 1], [0, 1, 0]], array.argsort(axis: 0)
    assert_equal array.argsort(axis: -2), array.argsort(0)
    assert_array Int32, [3, 5, 1, 2, 0, 4], array.argsort(nil)
    assert_raises(NArray::DimensionError) { array.argsort(2) }
  end

  def test_integers_and_bits_are_averaged_as_dfloat
    [*INTEGERS.map { |type| type[[100, 127], [0, 3]] }, Bit[[1, 1], [0, 1]]].each do |array|
      %i[mean var stddev rms].each do |name|
        assert_in_delta DFloat.cast(array).public_send(name), array.public_send(name), 1e-10
        assert_instance_of DFloat, array.public_send(name, axis: 0)
      end
    end
    assert_array DFloat, [[1, -1], [-1, 1]], Int32[[0, 1, 2], [2, 1, 0]].cov
  end

  def test_a_sequence_may_start_in_the_upper_half_of_uint64
    assert_values [2**63, (2**63) + 1], UInt64.new(2).seq(2**63)
  end
end
