# frozen_string_literal: true

require_relative "helper"

# Device memory under Ruby's collector. A loop that must need no full collection runs in a method,
# whose variables are on the stack. Those of a script or a Proc are in an object, which grows old.
class MemoryTest < LazuliteTest
  MEGABYTE = 1 << 20

  def test_a_loop_stays_near_its_live_data
    peak, collections = run_script(<<~RUBY).split.map(&:to_i)
      state = SFloat.ones(4 << 20)
      before = GC.count
      100.times { Lazulite.eval(state = state * 0.5 + 1) }
      puts Lazulite.stats[:peak_bytes], GC.count - before
    RUBY

    assert_includes (16 * MEGABYTE)..(((4 * 16) + 256) * MEGABYTE), peak
    assert_operator collections, :<=, 20
  end

  def test_a_loop_of_evaluations_uses_the_room_that_it_has
    peak, collections = run_script(<<~RUBY).split.map(&:to_i)
      def run
        state = SFloat.ones(16 << 20)
        20.times { state = (state + 1).tap { |result| Lazulite.eval(result) } }
        before = GC.count
        140.times { state = (state + 1).tap { |result| Lazulite.eval(result) } }
        puts Lazulite.stats[:peak_bytes], GC.count - before
      end
      run
    RUBY

    assert_operator peak, :<=, ((4 * 64) + 256) * MEGABYTE
    assert_operator collections, :<=, 26
  end

  def test_evaluations_with_nothing_between_them_are_collected_too
    assert_operator run_script(<<~RUBY).to_i, :<=, ((4 * 64) + 256) * MEGABYTE
      pending = Array.new(30) { |step| SFloat.new(16 << 20).seq(step) }
      Lazulite.eval(pending.pop) until pending.empty?
      puts Lazulite.stats[:bytes_in_use]
    RUBY
  end

  # Ruby 3.1 and 3.2 promote whatever an old object holds, so only full collections free these states.
  HOLDERS = {
    an_object: ["model = Struct.new(:state).new", "model.state"],
    a_class: ["class Model; singleton_class.attr_accessor :state; end", "Model.state"],
    a_hash: ["table = {}", "table[:state]"],
    a_captured_variable: ["state = nil; kept = proc { state }", "state"],
    new_objects: ["def state=(x); @all = { w: [x] }; end; def state = @all[:w][0]", "self.state"]
  }.freeze

  HOLDERS.each do |name, (setup, place)|
    define_method(:"test_the_bound_covers_a_state_held_by_#{name}") do
      peak, total = run_script(<<~RUBY, env: { "LAZULITE_DEVICE" => "cpu" }).split.map(&:to_i)
        #{setup}
        #{place} = SFloat.zeros(16 << 20)
        4.times { GC.start }
        150.times { Lazulite.eval(#{place} = #{place} + 1) }
        puts Lazulite.stats[:peak_bytes]
        GC.compact
        puts #{place}[0]
      RUBY

      assert_equal 150, total
      assert_operator peak, :<=, ((4 * 64) + 256) * MEGABYTE
    end
  end

  { sync: "Lazulite.sync", a_read: "state.sum" }.each do |name, wait|
    define_method(:"test_a_loop_that_waits_for_#{name}_needs_few_collections_and_no_full_one") do
      peak, all, full = run_script(<<~RUBY, env: { "LAZULITE_DEVICE" => "cpu" }).split.map(&:to_i)
        def run
          state = SFloat.zeros(64 << 20)
          4.times { GC.start }
          16.times { state += 1; #{wait} }
          before = GC.count, GC.stat(:major_gc_count)
          12.times { state += 1; #{wait} }
          puts Lazulite.stats[:peak_bytes], GC.count - before[0], GC.stat(:major_gc_count) - before[1]
        end
        run
      RUBY

      assert_equal 0, full
      assert_operator all, :<=, 8
      assert_operator peak, :<=, ((4 * 256) + 256) * MEGABYTE
    end
  end

  def test_a_loop_that_reads_nothing_keeps_none_of_its_past
    peak = run_script(<<~RUBY).to_i
      state = SFloat.ones(4 << 20)
      Lazulite.eval(state)
      40.times { state = NMath.sqrt(state.reverse.cumsum) }
      state[0]
      puts Lazulite.stats[:peak_bytes]
    RUBY

    assert_includes (16 * MEGABYTE)..(((4 * 16) + 256) * MEGABYTE), peak
  end

  def test_a_loop_that_uploads_and_reads_nothing_keeps_few_of_its_uploads
    peak, total = run_script(<<~RUBY).split.map(&:to_i)
      batch = SFloat.ones(15 << 20).to_binary
      total = SFloat.zeros(1)
      20.times { total += SFloat.from_binary(batch).max(keepdims: true) }
      puts Lazulite.stats[:peak_bytes], total[0]
    RUBY

    assert_equal 20, total
    assert_includes (60 * MEGABYTE)..(((4 * 60) + 256) * MEGABYTE), peak
  end

  # The size in MB of each array, how many are live at once, and a step.
  HISTORIES = {
    of_a_total: [8, 2, "total += SFloat.from_binary(batch)"],
    behind_a_value_that_was_read: [12, 2, "total += SFloat.from_binary(batch); total.sum if step % 20 == 0"],
    of_stored_temporaries: [16, 2, "Lazulite.eval(x = total + step); top += x.max(keepdims: true)"]
  }.freeze

  HISTORIES.each do |name, (size, live, step)|
    define_method(:"test_the_history_#{name}_does_not_pass_for_live_data") do
      peak, last = run_script(<<~RUBY).split.map(&:to_i)
        batch = SFloat.ones(#{size} << 18).to_binary
        total = SFloat.zeros(#{size} << 18)
        top = SFloat.zeros(1)
        200.times { |step| #{step} }
        puts Lazulite.stats[:peak_bytes], total[-1] + top[0]
      RUBY

      assert_equal step.include?("top") ? (0...200).sum : 200, last
      assert_operator peak, :<=, ((4 * live * size) + 256) * MEGABYTE
    end
  end

  def test_uploads_beside_live_data_near_the_threshold_collect_rarely
    assert_operator run_script(<<~RUBY).to_i, :<=, 5
      kept = SFloat.from_binary("\\0".b * (228 << 20))
      batch = "\\0".b * (2 << 20)
      before = GC.count
      100.times { SFloat.from_binary(batch).sum }
      puts GC.count - before, kept.size
    RUBY
  end

  def test_an_exception_during_the_collection_before_an_evaluation_loses_nothing
    assert_equal "Interrupt\n100.0\n", run_script(<<~RUBY)
      state = Array.new(100).reduce(SFloat.zeros(1 << 20)) { |sums, _| sums.cumsum[1..].append(0) * 0 + sums + 1 }
      def GC.start(**) = (singleton_class.define_method(:start) { |**| nil } and raise Interrupt)
      begin
        state[0]
      rescue Interrupt => error
        p error.class
      end
      p state[0]
    RUBY
  end

  def test_results_that_nobody_reads_are_not_kept_by_a_cut_or_a_sync
    peak = run_script(<<~RUBY).to_i
      state = SFloat.ones(1 << 20)
      Lazulite.eval(state)
      freed = Array.new(1100) { state.dup.free }
      100.times { |step| state + step }
      freed.clear
      Lazulite.sync
      puts Lazulite.stats[:peak_bytes]
    RUBY

    assert_includes (4 * MEGABYTE)..(((4 * 4) + 256) * MEGABYTE), peak
  end

  def test_what_a_sync_stores_does_not_pass_for_live_data
    peak = run_script(<<~RUBY).to_i
      state = SFloat.ones(4 << 20)
      12.times do
        8.times { state = state.cumsum * 0 }
        Lazulite.sync
      end
      puts Lazulite.stats[:peak_bytes]
    RUBY

    assert_includes (16 * MEGABYTE)..(((4 * 16) + 256) * MEGABYTE), peak
  end

  def test_old_garbage_is_collected_too
    peak = run_script(<<~RUBY).to_i
      window = Array.new(2) { SFloat.ones(4 << 20) }
      40.times do
        window = [window.last, window.last + 1]
        Lazulite.eval(window)
        3.times { GC.start(full_mark: false) }
      end
      puts Lazulite.stats[:peak_bytes]
    RUBY

    assert_includes (32 * MEGABYTE)..(((4 * 32) + 256) * MEGABYTE), peak
  end

  def test_running_out_of_memory_collects_and_then_fails_cleanly
    assert_equal "31.0\nNoMemoryError\n31.0\n", run_script(<<~RUBY, env: { "LAZULITE_MEMORY_LIMIT" => "32M" })
      state = SFloat.ones(1 << 20)
      30.times { Lazulite.eval(state += 1) }
      p state[0]
      begin
        Lazulite.eval(SFloat.new(16 << 20).seq)
      rescue NoMemoryError => error
        p error.class
      end
      p state[1]
    RUBY
  end

  def test_failed_calls_leak_nothing
    assert_equal "0\n", run_script(<<~RUBY)
      Thread.new do
        array = SFloat.new(1 << 16).rand
        Lazulite.eval(array)
        [-> { array + SFloat[1, 2] }, -> { array.clip(array, "text") }, -> { array[Int32[1 << 20]] },
         -> { array[[0, 1]] = array }, -> { array.dot(SFloat.ones(2, 2)) }, -> { Lazulite.eval(array, 1) },
         -> { array.concatenate(array, SFloat.ones(2, 2)) }].each { |call| abort "no error" if (call.call rescue nil) }
        Lazulite.sync
      end.join
      GC.start
      Lazulite.sync
      p Lazulite.stats[:bytes_in_use] >> 16
    RUBY
  end
end
