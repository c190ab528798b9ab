# frozen_string_literal: true

require_relative "helper"

class CreationTest < LazuliteTest
  def test_constructors
    assert_array SFloat, [[0, 0], [0, 0]], SFloat.zeros(2, 2)
    assert_array Int8, [[1, 1, 1]], Int8.ones([1, 3])
    assert_array Int32, [[1, 0, 0], [0, 1, 0]], Int32.eye(2, 3)
    assert_array DFloat, [[0, 7], [0, 0]], DFloat.new(2, 2).eye(7, 1)
    assert_array DFloat, [0, 0.25, 0.5, 0.75, 1], DFloat.linspace(0, 1, 5)
    assert_close [1, 2, 4, 8], DFloat.logspace(0, 3, 4, 2)
    assert_array Int32, [[9, 9, 9], [9, 9, 9]], matrix.new_fill(9)
    assert_equal [2, 1], NArray.new_like([[1.5], [2]]).shape
  end

  def test_seq
    assert_array Int32, [[0, 1], [2, 3]], Int32.new(2, 2).seq
    assert_array Int32, [0, 0, 1, 1], Int32.new(4).seq(0, 0.5)
    assert_array UInt8, [254, 255, 0], UInt8.new(3).seq(254)
    assert_array DComplex, [1i, 1 + 1i], DComplex.new(2).seq(1i)
    assert_values([[0, 2, 4], [1, 3, 5]], matrix.tap { |array| array.transpose.seq })
  end

  def test_every_class_holds_its_extremes
    (NUMBERS - [SComplex, DComplex]).each do |type|
      assert_array type, [type::MIN, type::MAX], type[type::MIN, type::MAX]
    end
    assert_equal [-128, 18_446_744_073_709_551_615, 3.4028234663852886e+38], [Int8::MIN, UInt64::MAX, SFloat::MAX]
  end

  def test_narray_chooses_the_class
    { [1, 2] => Int32, [2**31] => Int64, [1, 2.5] => DFloat, [1i] => DComplex, [true, false] => Bit, [] => Int32,
      [0.0..2] => DFloat }.each { |values, type| assert_instance_of type, NArray.cast(values) }
    assert_array SFloat, [[1], [2]], NArray[SFloat[1], Int8[2]]
  end

  def test_nested_arrays
    assert_values [[1, 2], [3, 0]], Int32[[1, 2], [3]]
    assert_values [[1, 0], [2, 3]], Int32[1, [2, 3]]
    assert_values [1, 2, 3, 9, 0, 2], Int32[1..3, 9, (0..3) % 2]
    assert_values [[1, 2], [3, 4]], Int32[Int32[1, 2], [3, 4]]
    assert_values [NAN, 1], DFloat[nil, 1]
    assert_values [1, 2], Int32.cast(1..2)
    assert_values [[1, 2.5], [3, 4]], NArray.parse("1 2.5; 3 4")
  end

  def test_an_empty_range_among_rows_is_a_row
    [0...0, [0...0]].each { |empty| assert_values [[1, 2], [0, 0], [3, 4]], Int32[[1, 2], empty, [3, 4]] }
    assert_values [1, 2], Int32[1, 0...0, 2]
  end

  def test_casts
    assert_array Int32, [1, -1], Int32.cast(DFloat[1.9, -1.9])
    assert_array UInt8, [255, 44], DFloat[-1, 300].cast_to(UInt8)
    assert_array Bit, [1, 0, 1], Bit.cast(DFloat[0.5, 0, -2])
    array = matrix

    assert_same array, Int32.cast(array)
    assert_equal [[], [1]], [DFloat.cast(3).shape, DFloat.asarray(3).shape]
    assert_equal [2, 2.5, Complex(2.5, 0)], [DFloat[2.5].to_i, DFloat[2.5].to_f, DFloat[2.5].to_c]
  end

  def test_store_broadcasts_an_narray_and_pads_an_array
    assert_values [[7, 8, 9], [7, 8, 9]], matrix.store(DFloat[7.5, 8, 9])
    assert_values [7, 8, 9], Int32.new(3).store(Int32[[7, 8, 9]])
    assert_values [[7, 8, 0], [0, 0, 0]], matrix.store([[7, 8]])
    assert_values [1, 2], Int32.new(2).store([1, 2, 3])
  end

  def test_dup_is_independent
    original = matrix
    copy = original.transpose.dup
    original.fill(0)

    assert_values [[1, 4], [2, 5], [3, 6]], copy
    assert_predicate copy, :contiguous?
  end

  def test_srand_repeats_the_draws
    draws = [7, 7, 8].map do |seed|
      NArray.srand(seed)
      Array.new(2) { SFloat.new(4).rand.to_a }
    end

    assert_equal draws[0], draws[1]
    refute_equal draws[0], draws[2]
    refute_equal(*draws[0])
  end

  def test_distributions
    NArray.srand(1)
    uniform = DFloat.new(10_000).rand(2, 4)
    normal = SFloat.new(10_000).rand_norm(5, 2)

    assert_equal [2, 3], uniform.minmax.map(&:floor)
    assert_in_delta 3, uniform.mean, 0.03
    assert_in_delta 5, normal.mean, 0.1
    assert_in_delta 2, normal.stddev, 0.1
    assert_equal [-3, 4], Int8.new(1000).rand(-3, 5).minmax
    assert_equal [0, 255], UInt8.new(10_000).rand(256).minmax
    assert_in_delta 0, (DComplex.new(10_000).rand(2 + 4i).mean - (1 + 2i)).abs, 0.06
  end

  def test_subclasses_keep_their_class_in_views
    type = Class.new(SFloat)

    assert_array type, [0, 1], type.new(3).seq[0..1]
  end

  def test_a_long_range_is_computed_and_not_uploaded
    assert_equal 0, counted { assert_values (-3...30_000).step(3).to_a, Int32[(-3...30_000).step(3)] }[:uploads]
    assert_values (0..5000).map { |number| number % 256 }, UInt8[0..5000]
    assert_error(RangeError, "too long") { Int64.cast(0..(2**70)) }
  end
end
