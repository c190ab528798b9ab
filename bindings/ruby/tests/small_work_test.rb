# frozen_string_literal: true

require_relative "helper"

# Small work on the host.
class SmallWorkTest < LazuliteTest
  def run = Lazulite.with_options(small_work: :auto) { super }

  def test_a_loop_that_branches_launches_and_waits_for_nothing
    root = DFloat.ones(4)
    counts = counted do
      target = DFloat[1, 4, 9, 16]
      root = (root + (target / root)) / 2 while (root.square - target).abs.max > 1e-12
      root[root > 3] = root[0] + root.dot(root.eq(1))
    end

    assert_equal [0, 0, 0], counts.values_at(:launches, :uploads, :downloads)
    assert_operator counts[:host_ops], :>, 20
    assert_close [1, 2, 3, 2], root
  end

  def test_a_profile_gives_the_line_of_work_on_the_host
    values = DFloat[1, 2]
    rows = Lazulite.profile { 5.times { values * 2 } }.rows

    assert_equal([["host", "#{__FILE__}:#{__LINE__ - 2}", 5]], rows.map { |row| row.values_at(:kind, :where, :calls) })
  end

  def test_an_error_in_small_data_is_raised_by_the_call
    assert_raises(ZeroDivisionError) { Int32[1] / Int32[0] }
    assert_raises(IndexError) { Int32[7][Int32[1]] }
    assert_raises(NArray::ValueError) { Int8[-128].abs }
  end

  def test_every_class_keeps_an_element_in_either_place
    [*NUMBERS, Bit].product([3, 1 << 17]) do |type, length|
      array = type.zeros(2, length)
      value = type.const_defined?(:MAX) ? type::MAX : 1
      array[-1, 1] = value
      array[2] = 1.0

      assert_equal [value, 1, 0], [array[1, 1], array[0, 2], array[1.5, -length]]
    end
  end

  def test_a_thread_may_reshape_an_array_whose_element_another_is_waiting_for
    array = DFloat.zeros(512, 512)
    reader = Thread.new { Array.new(30) { (array.inplace + 1)[0, 0] + array[0, 1] } }
    [[256, 1024], [512, 512]].cycle do |shape|
      break unless reader.alive?

      array.reshape!(*shape)
      Thread.pass
    end

    assert_equal (1..30).map { |step| 2.0 * step }, reader.value
  end

  # A large heap puts off the collections that the count of objects would bring.
  def test_garbage_on_the_host_brings_collections
    peaks = run_script(<<~'RUBY', env: { "LAZULITE_SMALL_WORK" => "auto" }).split.map(&:to_i)
      def peak = File.read("/proc/self/status")[/VmHWM:\s*(\d+)/, 1].to_i

      kept = Array.new(1_000_000) { Object.new }.each_slice(50).map(&:first)
      GC.start
      values = DFloat.from_binary("\0" * 64_000)
      picks = Int32.from_binary("\0" * 32_000)
      before = peak
      [-> { values + 1 }, -> { values[picks] }, -> { values.dup.tap { _1[0] = 1 } },
       -> { values.reshape(80, 100).tap { _1[0] = 1 } }, -> { values.reverse.reshape(80, 100) }].each do |work|
        10_000.times { work.call[0] }
        puts peak - before
      end
    RUBY

    assert_operator peaks.max, :<, 300_000, peaks.inspect
  end
end
