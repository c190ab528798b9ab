# frozen_string_literal: true

require_relative "helper"

# NaN, infinities and the limits of the classes. The expected values are Numo's, unless a test says otherwise.
class EdgeValueTest < LazuliteTest
  def test_a_nan_bound_of_clip_holds_nothing_back
    [SFloat, DFloat].each do |type|
      values = type[-5, NAN, 2, 9]

      assert_array type, [-5, NAN, 2, 3], values.clip(NAN, 3)
      assert_values [0, NAN, 2, 9], values.clip(0, NAN)
      assert_values [-5, NAN, 2, 9], values.clip(nil, NAN)
      assert_values [-5, NAN, 4, 9], values.clip(type[NAN, 1, 4, NAN], nil)
    end
  end

  def test_clip_keeps_a_zero_that_is_within_its_bounds
    assert_values [0, 1], DFloat[0.0, -0.0].clip(0, nil).signbit
  end

  def test_clip_compares_its_bounds_as_elements
    assert_raises(NArray::OperationError) { UInt8[1, 9].clip(-1, 5) }
    assert_values [1, 9], UInt8[0, 9].clip(1, -1)
  end

  def test_statistics_of_nothing_but_nan
    [SFloat, DFloat, SComplex, DComplex].each do |type|
      rows = type[[NAN, NAN], [1, NAN], [1, 3]]

      assert_values [0, NAN, 2], rows.var(axis: 1, nan: true)
      assert_equal 0, rows[0, true].stddev(nan: true)
      assert_values [NAN, NAN, 2], rows.var(axis: 1)
      assert_values [1, 0, 0], rows.mean(axis: 1, nan: true).isnan
      assert_values [1, 0, 0], rows.rms(axis: 1, nan: true).isnan
    end
  end

  def test_the_position_of_an_extreme_of_nothing_but_nan
    rows = DFloat[[NAN, NAN], [NAN, 1]]

    assert_values [0, 1], rows.argmax(axis: 1)
    assert_values [0, 3], rows.min_index(axis: 1)
  end

  def test_a_running_total_keeps_its_leading_nan
    rows = DFloat[[NAN, NAN, 2], [3, NAN, 4]]

    assert_values [[NAN, NAN, 2], [5, 5, 9]], rows.cumsum(nan: true)
    assert_values [[NAN, NAN, 2], [3, NAN, 8]], rows.cumprod(axis: 0, nan: true)
  end

  def test_mulsum_skips_nan_operands_but_not_nan_products
    assert_equal 6, DFloat[NAN, 1, 2].mulsum(DFloat[1, NAN, 3], nan: true)
    assert_predicate DFloat[INF, 2].mulsum(Int32[0, 3], nan: true), :nan?
  end

  def test_integers_are_nearly_equal_only_if_equal
    assert_values [0, 0, 1], Int32[1, 1, 1].nearly_eq(DFloat[INF, 1.0.next_float, 1])
  end

  def test_integers_to_a_negative_power
    assert_array Int32, [0, 0, 0, 0], Int32[1, -1, 2, 0]**-1
    assert_array Int16, [0, 0, 8], Int16[1, -1, 2]**Int16[-1, -2, 3]
    assert_array Int8, [0, 1], 1**Int8[-1, 1]
  end

  def test_a_whole_exponent_need_not_fit_the_class
    assert_array UInt8, [0, 0, 1], UInt8[0, 2, 7]**256
    assert_array Int8, [0, -1], Int8[126, -1]**257
    assert_array SFloat, [-1, 1], SFloat[-1, 1]**((2**24) + 1)
    assert_array SFloat, [-1, 1], SFloat[-1, -1]**Int32[(2**24) + 1, (2**24) + 2]
  end

  def test_negative_floats_wrap_into_every_unsigned_class
    [UInt8, UInt16, UInt32, UInt64].each do |type|
      assert_array type, [type::MAX - 1, 0, 3], type.cast(DFloat[-2.5, -0.5, 3.5])
    end
    assert_values [2**63], UInt64.cast(SFloat[2.0**63])
  end

  # Numo's sum of the middle pair overflows.
  def test_medians_near_the_limits
    INTEGERS.each { |type| assert_equal type::MAX - 2, type[type::MAX, type::MAX - 3].median }
    assert_values [-4, -2, Int64::MIN + 1], Int64[[-7, -2], [-7, 2], [Int64::MIN, Int64::MIN + 1]].median(axis: 1)
    assert_equal 2.5 * (2.0**126), SFloat[2.0**127, 3 * (2.0**126)].median
  end

  # Numo's result is undefined.
  def test_an_exponent_of_ldexp_does_not_wrap
    assert_values [INF, 0, 8], NMath.ldexp(DFloat[1, 1, 1], Int64[2**32, -(2**32), 3])
  end

  def test_operands_that_would_be_misread
    assert_raises(TypeError) { DFloat[1] + nil }
    assert_raises(TypeError) { NMath.atan2(DFloat[1], nil) }
    assert_raises(TypeError) { matrix.inner([0.5, 1, 1]) }
    assert_raises(NArray::ShapeError) { Int32[1, 2].bincount([1]) }
    assert_raises(ArgumentError) { NArray.parse("1/2") }
    assert_raises(IndexError) { matrix[DFloat[NAN]].to_a }
  end

  def test_offsets_that_are_floats
    assert_values [[0, 1], [0, 0]], Int32.new(2, 2).eye(1, 1.5)
    assert_values [[0, 2, 3], [0, 0, 6]], matrix.triu(1.5)
  end

  def test_which_axes_a_reduction_takes_by_default
    marked = matrix[true, :sum]

    assert_values [14, 77], marked.mulsum(matrix)
    assert_values [2, 0], (matrix > 2)[true, :sum].count_false
    assert_equal 3, marked.median
    assert_in_delta 3.5, marked.percentile(50)
    assert_equal 21, matrix.sum(axis: 1...1)
  end
end
