# frozen_string_literal: true

require_relative "helper"

class FusionTest < LazuliteTest
  include OnDevice

  def launches_of_chain
    array = stored(SFloat.new(1000).seq / 1000)
    Array.new(3) { |i| counted { Lazulite.eval(NMath.tanh((array * 0.9) + i) - (array * array)) }[:launches] }
  end

  def test_a_chain_is_one_launch
    assert_equal [1, 1, 1], launches_of_chain
  end

  def test_a_chain_is_one_launch_with_the_collector_off
    GC.disable

    assert_equal [1, 1, 1], launches_of_chain
  ensure
    GC.enable
  end

  def test_a_chain_is_one_launch_with_the_collector_stressed
    array = stored(SFloat.new(1000).seq / 1000)
    counts = counted do
      GC.stress = true
      Lazulite.eval(NMath.tanh((array * 0.9) + 1) - (array * array))
    ensure
      GC.stress = false
    end

    assert_equal 1, counts[:launches]
  end

  def test_with_fusion_off_each_operation_is_a_launch
    assert_equal [5, 5, 5], Lazulite.with_options(fusion: false) { launches_of_chain }
  end

  def test_an_inplace_chain_and_a_number_on_the_left_fuse
    array = stored(SFloat[1, 2, 3])

    assert_equal 1, counted { Lazulite.eval(1 - ((array.inplace * 2) + 1)) }[:launches]
    assert_values [-2, -4, -6], array
  end

  def test_a_warm_loop_compiles_nothing
    launches_of_chain

    assert_equal 0, counted { launches_of_chain }[:compiles]
  end

  def test_sync_runs_what_is_pending
    drain
    pending = stored(SFloat[1, 2]) * 3
    Lazulite.sync

    assert_equal 0, counted { assert_values [3, 6], pending }[:launches]
  end

  def test_keepdims_keeps_a_reduction_on_the_device
    array = stored(SFloat[1, 3] * 1)
    shares = nil

    assert_equal 0, counted { shares = stored(array / array.sum(keepdims: true)) }[:downloads]
    assert_values [0.25, 0.75], shares
  end

  def test_filling_through_a_mask_does_not_wait
    array = stored(SFloat[-1, 2] * 1)

    assert_equal 0, counted { array[array.lt(0)] = 0 }[:downloads]
    assert_values [0, 2], array
  end

  def test_element_updates_share_their_round_trips
    gradient = SFloat.ones(100, 10) * 2
    labels = (Int32.new(60_000).seq % 10)[Int32.new(100).seq(0, 7)]
    counts = counted do
      100.times { |row| gradient[row, labels[row]] -= 1 }
      Lazulite.eval(gradient)
    end

    assert_operator counts.values_at(:downloads, :uploads, :launches).sum, :<=, 8
    assert_equal [1900, 1], [gradient.sum, gradient[3, 1]]
  end

  def test_element_updates_of_a_large_array_share_them_too
    gradient = SFloat.ones(100, 2000) * 2
    counts = counted { 100.times { |row| gradient[row, row] -= 1 } }

    assert_operator counts[:downloads], :<=, 4
    assert_equal 399_900, gradient.sum
  end

  def test_explain_runs_nothing
    pending = NMath.tanh(stored(SFloat[1, 2]))

    assert_equal 0, counted { assert_includes Lazulite.explain(pending), "tanh" }[:launches]
  end

  def test_arrays_keep_their_device
    array = SFloat[[1, 2], [3, 4]].to_device(:cpu)
    result = (2 * array[[1, 0], true]).triu + [1, 1]

    assert_equal ["cpu", [[7, 9], [1, 5]]], [result.device, result.to_a]
    assert_includes Lazulite.devices, Lazulite.device
  end
end
