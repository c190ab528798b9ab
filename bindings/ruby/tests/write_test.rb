# frozen_string_literal: true

require_relative "helper"

# That no write is lost, and that each is seen when Numo would show it.
class WriteTest < LazuliteTest
  def test_a_block_sees_what_earlier_blocks_wrote
    array = Int32[1, 0, 0, 0]
    array.each_with_index { |element, index| array[index + 1] = element * 2 if index < 3 }

    assert_values [1, 2, 4, 8], array
    assert_values([1, 2, 4, 9], array.map { |element| element.tap { array[3] = 9 } })
  end

  def test_a_block_over_an_index_view_sees_writes_to_its_base
    base = matrix
    seen = []
    base[[1, 0], 1..].each { |element| base[0, 2] += 1 if seen << element }

    assert_equal [5, 6, 2, 6], seen
  end

  def test_an_inplace_map_writes_each_element_at_once
    array = Int32[1, 2, 3, 4]
    array.inplace.map_with_index { |element, index| index.zero? ? element : array[index - 1] + element }

    assert_values [1, 3, 6, 10], array
    array.inplace.map { |element| element > 5 ? break : 0 }

    assert_values [0, 0, 6, 10], array
    array[[2, 2, -1]].inplace.map { |element| element * 2 }

    assert_values [0, 0, 24, 20], array
  end

  def test_a_loop_that_writes_makes_no_transfer_for_each_element
    array = stored(Int32.new(1000).seq + 1)
    counts = counted { array.inplace.map { |element| element * 2 } }

    assert_operator counts.values_at(:launches, :uploads, :downloads).sum, :<=, 4
    assert_equal 1_001_000, array.sum
  end

  def test_a_freed_array_cannot_be_read_until_it_is_written
    array = matrix
    row = array[1, true]
    picked = array[[0, 5]]
    array.free

    [-> { array.to_a }, -> { array + 1 }, -> { array[0] }, -> { row.sum }, -> { picked.dup }].each do |read|
      assert_error(RuntimeError, "free", &read)
    end
    assert_equal "Lazulite::Int32#shape=[2,3](empty)", array.inspect
    array.seq
    row[0] = 9

    assert_values [[0, 1, 2], [9, 4, 5]], array
    assert_values [0, 5], picked
  end

  # The draws are an array with the same memory. Made in another thread, they leave no stale pointer
  # on this one's stack for the collector to respect.
  def test_free_gives_up_memory_that_a_view_shares
    array = Thread.new { stored(DFloat.new(1 << 18).rand) }.value
    part = array[1..]
    GC.start

    assert_operator counted { array.free }[:bytes_in_use], :<=, -(8 << 18)
    assert_equal [(1 << 18) - 1], part.shape
  end

  def test_one_element_cannot_hold_a_list
    assert_raises(NArray::ShapeError) { matrix[0] = [7, 8] }
    assert_raises(NArray::ShapeError) { matrix[0, 1] = [] }
  end

  def test_a_range_among_rows_is_a_row
    assert_values [[7, 8, 9], [1, 2, 3]], matrix.store([7..9, 1..5])
    assert_values [[1, 2], [0, 0]], DFloat[[1, 2], nil]
  end

  def test_strings_are_copied_at_the_call
    bytes = [1, 2].pack("l*")
    doubled = Int32.from_binary(bytes) * 2
    target = Int32.new(2).tap { |array| array.store_binary(bytes) }
    bytes.setbyte(0, 9)

    assert_values [2, 4], doubled
    assert_values [1, 2], target
  end
end
