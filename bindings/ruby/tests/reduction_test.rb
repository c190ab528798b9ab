# frozen_string_literal: true

require_relative "helper"

class ReductionTest < LazuliteTest
  def holed = DFloat[[1, NAN, 3], [6, 5, 4]]

  def test_axes
    assert_same 21, matrix.sum
    assert_array Int64, [5, 7, 9], matrix.sum(0)
    assert_array UInt64, [510], UInt8[[255, 255]].sum(axis: -1)
    assert_values [60, 92, 124], cube.sum(axis: [0, 2])
    assert_values [66, 210], cube.sum(1..2)
    assert_values [[6], [120]], matrix.prod(axis: 1, keepdims: true)
  end

  def test_bad_axes
    assert_error(NArray::DimensionError, "axis 2") { matrix.sum(axis: 2) }
    assert_raises(ArgumentError) { matrix.sum(0, axis: 1) }
    assert_raises(ArgumentError) { matrix.sum(axes: 1) }
    assert_raises(NArray::ShapeError) { DFloat[].sum }
  end

  def test_statistics_are_those_of_a_sample
    values = DFloat[1, 2, 3, 6]

    assert_close [3, 14.0 / 3, Math.sqrt(14.0 / 3), Math.sqrt(12.5)],
                 DFloat[values.mean, values.var, values.stddev, values.rms]
    assert_array DFloat, [4], DComplex[[1 + 1i, -1 - 1i]].var(axis: 1)
    assert_close [[1, -1], [-1, 1]], DFloat[0, 1, 2].cov(DFloat[2, 1, 0])
    assert_in_delta 1.0 / 3, DFloat[0, 1].cov(fweights: Int32[1, 2])[0], 1e-12
  end

  def test_sums_keep_nan_unless_asked
    assert_values [NAN, 15], holed.sum(axis: 1)
    assert_values [4, 15], holed.sum(axis: 1, nan: true)
    assert_values [2, 5], holed.mean(axis: 1, nan: true)
    assert_values [[1, 1, 4], [6, 11, 15]], holed.cumsum(axis: 1, nan: true)
  end

  def test_extremes_skip_nan_unless_asked
    assert_values [3, 6], holed.max(axis: 1)
    assert_values [NAN, 6], holed.max(axis: 1, nan: true)
    assert_equal [[1, 6], 5, 3, 1], [holed.minmax, holed.ptp, holed.max_index, holed.max_index(nan: true)]
  end

  def test_index_is_flat_and_arg_is_along_the_axis
    assert_array Int32, [2, 3], holed.max_index(axis: 1)
    assert_array Int32, [2, 0], holed.argmax(axis: 1)
    assert_values [0, 4, 2], holed.min_index(axis: 0)
    assert_values [15, 19, 23], cube.max_index(axis: [0, 2])
  end

  def test_sorting
    array = Int32[[5, 1, 5], [2, 9, 0]]

    assert_values [[0, 1, 2], [5, 5, 9]], array.sort
    assert_values [[2, 1, 0], [5, 9, 5]], array.sort(axis: 0)
    assert_array Int32, [[1, 0, 2], [5, 3, 4]], array.sort_index(axis: 1)
    assert_values [1, 3, NAN], holed[0, true].sort
    array[1, true].inplace.sort

    assert_values [[5, 1, 5], [0, 2, 9]], array
  end

  def test_running_totals_keep_the_shape_and_class
    assert_array Int32, [[1, 3, 6], [10, 15, 21]], matrix.cumsum
    assert_array Int32, [[1, 2, 3], [4, 10, 18]], matrix.cumprod(axis: 0)
  end

  def test_a_percentile_ranks_nan_last
    values = DFloat[[4, Float::NAN, 2, 0, 6], [4, Float::INFINITY, 2, 0, 6]]
    assert_values [1, 1], values.percentile(12.5, axis: 1)
    assert_equal [true, false], values.percentile(90, axis: 1).to_a.map(&:nan?)
    assert_equal Float::INFINITY, values[1, true].percentile(100)
    assert_equal 7, Int32[7].percentile(30)
  end

  def test_medians_and_percentiles
    assert_values [2, 5], holed.median(axis: 1)
    assert_equal [3, 110], [matrix.median, Int8[100, 120].median]
    assert_values [1.75, 2.75, 3.75], matrix.percentile(25, axis: 0)
    assert_equal 6, matrix.percentile(100)
  end

  def test_kahan_sum_keeps_what_rounding_drops
    assert_same 3.0, DFloat[1, 1e100, 1, -1e100, 1].kahan_sum
    assert_values [4, 15], holed.kahan_sum(axis: 1, nan: true)
  end

  def test_bits
    bits = Bit[[1, 0, 1], [1, 0, 0]]

    assert_equal [3, 3, false, true, false], [bits.count_true, bits.count_false, bits.all?, bits.any?, bits.none?]
    assert_array Bit, [1, 0, 0], bits.all?(axis: 0)
    assert_array Int32, [0, 2, 3], bits.where
    assert_values [1, 4, 5], bits.where2.last
  end

  def test_bincount
    assert_array UInt32, [1, 2, 0, 1], Int32[1, 3, 1, 0].bincount
    assert_array DFloat, [[0, 2, 0], [0.5, 1.5, 0]], Int8[[1, 1], [0, 1]].bincount([0.5, 1.5], minlength: 3)
    assert_raises(ArgumentError) { Int32[-1].bincount }
  end
end
