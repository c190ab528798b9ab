# frozen_string_literal: true

require_relative "helper"
require "stringio"

# Errors that depend on values on the device.
class DataErrorTest < LazuliteTest
  include OnDevice

  # Each takes the numbers from 0, which only the device has.
  FAULTS = {
    a_bad_index: [IndexError, ->(numbers) { numbers[numbers + 1] }],
    a_division_by_zero: [ZeroDivisionError, ->(numbers) { 7 / numbers }],
    a_remainder_by_zero: [ZeroDivisionError, ->(numbers) { 7 % numbers }],
    abs_of_the_lowest_integer: [NArray::ValueError, ->(numbers) { (numbers + Int32::MIN).abs }],
    clip_with_min_above_max: [NArray::OperationError, ->(numbers) { numbers.clip(numbers, 5) }]
  }.freeze

  READS = [:to_a, :to_binary, :sum, :inspect, ->(array) { array.each(&:itself) }, ->(array) { Marshal.dump(array) },
           ->(array) { Lazulite.save(StringIO.new, array) }, ->(array) { DFloat.from_memory_view(array) },
           ->(array) { array.to_device("cpu").to_a }].map(&:to_proc).freeze

  FAULTS.each do |name, (error, compute)|
    define_method(:"test_#{name}_stays_with_every_value_made_from_it") do
      numbers = stored(Int32.new(10).seq)
      bad = compute.call(numbers)
      derived = (bad * 2) + 1

      [bad, derived].product(READS) { |array, read| assert_raises(error) { read.call(array) } }
      assert_raises(error) { (bad - 1).to_a }
      assert_equal 45, numbers.sum
      assert_equal 10, bad.dup.fill(1).sum
    end
  end

  def test_the_target_of_a_bad_scatter_reports_it
    numbers = stored(Int32.new(4).seq)
    target = Int32.zeros(4)
    target[numbers + 1] = 7

    assert_equal 6, numbers.sum
    assert_raises(IndexError) { target.to_a }
  end

  def test_checks_that_hold_do_not_wait
    numbers = stored(Int32.new(4).seq(-2))
    result = nil

    assert_equal 0, counted { result = numbers.abs.clip(numbers, 1) }.values_at(:launches, :downloads).sum
    assert_array Int32, [1, 1, 0, 1], result
  end
end
