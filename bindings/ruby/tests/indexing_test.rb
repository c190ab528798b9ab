# frozen_string_literal: true

require_relative "helper"

class IndexingTest < LazuliteTest
  def test_elements_are_ruby_numbers
    assert_equal [6, 4, 6, 2], [matrix[1, 2], matrix[3], matrix[-1], matrix.transpose[2]]
    assert_equal [Integer, Float, Complex, Integer], ([UInt64, SFloat, SComplex, Bit].map { |type| type[1][0].class })
    assert_equal 5, matrix[1.9, 1]
  end

  def test_ranges_and_steps
    vector = Int32.new(6).seq

    { 1..3 => [1, 2, 3], 1...3 => [1, 2], -2.. => [4, 5], ..1 => [0, 1], (0..) % 2 => [0, 2, 4], 3..1 => [],
      5.step(0, -2) => [5, 3, 1], (1..2).each => [1, 2], :reverse => [5, 4, 3, 2, 1, 0] }.each do |index, expected|
      assert_values expected, vector[index]
    end
  end

  def test_whole_new_and_remaining_axes
    assert_values [2, 5], matrix[true, 1]
    assert_equal [[2, 1, 3], [3, 4], [2, 3], [2, 3, 4, 1]],
                 [matrix[true, :new, :*], cube[0, false], cube[:rest, 0], cube[false, :new]].map(&:shape)
    assert_values [[5]], matrix.slice(1, 1)
    assert_values [5, 7, 9], matrix[:sum, true].sum
  end

  def test_one_index_is_flat
    assert_values [3, 4], matrix[2..3]
    assert_values [1, 4, 2], matrix.transpose[0..2]
    assert_values [[6, 1], [2, 2]], matrix[Int32[[5, 0], [1, 1]]]
  end

  def test_index_arrays_are_orthogonal_and_at_zips_them
    assert_values [[6, 4], [3, 1]], matrix[[1, 0], Int32[2, 0]]
    assert_values [6, 1], matrix.at([1, 0], Int32[-1, 0])
    assert_values [[7, 4], [19, 16]], cube[true, 1, [3, 0]]
  end

  def test_masks
    array = matrix

    assert_values [4, 5, 6], array[array > 3]
    assert_values [[1, 3], [4, 6]], array[true, Bit[1, 0, 1]]
    array[array > 4] = 0
    array[array.eq(0)] = Int32[8, 9]

    assert_values [[1, 2, 3], [4, 8, 9]], array
  end

  def test_assignment
    array = matrix
    array[0, true] = [7, 8, 9]
    array[1, [0, 2]] = 0
    array[4] = 2.9

    assert_values [[7, 8, 9], [0, 2, 0]], array
    array[[0, 0, 1]] = Int32[1, 2, 3]

    assert_values [2, 3, 9], array[0, true]
  end

  def test_overlapping_assignment_copies_first
    array = Int32.new(4).seq
    array[1..] = array[..-2]

    assert_values [0, 0, 1, 2], array
  end

  def test_index_views_write_to_their_base
    array = matrix
    _ = array[true, [2, 0]].inplace * 10
    array[array.eq(5)].fill(0)
    _ = array.at([0], [1]).inplace - 9

    assert_values [[10, -7, 30], [40, 0, 60]], array
  end

  def test_index_views_see_later_writes_but_keep_their_indices
    array = matrix
    rows = Int32[1]
    view = array[rows, true]
    earlier = view + 0
    rows[0] = 0
    array[1, 1] = 50

    assert_values [[4, 50, 6]], view
    assert_values [[4, 5, 6]], earlier
  end

  def test_views_of_index_views
    array = cube
    view = array[[1, 0], true, [3, 1]].transpose[0, 1..2, [1]].flatten

    assert_values [7, 11], view
    view[-1] = -1

    assert_equal(-1, array[0, 2, 3])
    assert_values [4, 2], matrix[[1, 0], [0, 1]].diagonal
  end

  def test_out_of_range
    assert_raises(IndexError) { matrix[2, 0] }
    assert_raises(IndexError) { matrix[2**70] }
    assert_raises(IndexError) { matrix[[6]] }
    assert_raises(IndexError) { matrix[Int32[2], true] }
    assert_raises(RangeError) { matrix[0..2, true] }
    assert_raises(RangeError) { matrix[2, true] }
  end

  def test_an_index_computed_on_the_device_fails_at_the_next_read
    assert_raises(IndexError) { matrix[Int32[1, 2] * 5].to_a }
    assert_equal 21, matrix.sum
  end

  def test_malformed_subscripts
    [[0, 0, 0], [false, false], ["0"], [:unknown], [Int32[[0]], true], [Bit[1], true]].each do |subscripts|
      assert_raises(IndexError) { matrix[*subscripts] }
    end
    assert_error(NArray::ShapeError, "[2, 3]") { matrix[Bit[1, 0]] }
    assert_raises(NArray::ShapeError) { matrix.at([0], [0, 1]) }
  end

  def test_an_empty_mask_selects_nothing_from_an_empty_array
    assert_array DFloat, [], Bit[].mask(DFloat[])
  end

  def test_steps_and_ends_at_the_limits_of_an_integer
    row = matrix[0, true]

    assert_equal [[3], [1]], [row[2.step(0, -(2**63))].to_a, row[0.step(2, (2**63) - 1)].to_a]
    assert_raises(RangeError) { row[0...((2**63) - 1)] }
    assert_raises(NArray::DimensionError) { row[true, *[:new] * 16] }
  end

  def test_an_element_is_found_alike_in_every_kind_of_view
    [cube.transpose, cube.transpose[[0, 1, 2, 3], false]].each do |view|
      view[7.9] = -1
      view[-1, 0.5, 1] = Int32.cast(-2)

      assert_equal [-1, -1, -2, -2], [view[1, 0, 1], view[-17], view[3.0, 0, -1], view[19]]
      [[24], [-25.0], [2**64], [0, 3, 0]].each do |indices|
        assert_raises(IndexError) { view[*indices] }
        assert_raises(IndexError) { view[*indices] = 0 }
      end
    end
  end
end
