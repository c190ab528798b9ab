# frozen_string_literal: true

require_relative "helper"
require "tmpdir"

class SettingsTest < LazuliteTest
  include OnDevice

  COMMAND = File.expand_path("../exe/lazulite-ruby", __dir__)

  def test_options_return_to_their_values
    before = Lazulite.options
    within = Lazulite.with_options(fast_math: true, fusion: 0) { Lazulite.options }

    assert_equal %w[1 0], within.values_at(:fast_math, :fusion)
    assert_raises(IndexError) { Lazulite.with_options(fast_math: true) { matrix[9] } }
    assert_raises(ArgumentError) { Lazulite.with_options(fast_math: true, fusion: "perhaps") { flunk } }
    assert_equal before, Lazulite.options
  end

  def test_the_way_to_compile_changes_no_bit
    x = Lazulite::SFloat.new(5000).seq
    Lazulite.eval(x)
    totals = %i[wait never].map do |way|
      Lazulite.with_options(compile: way) { Lazulite::NMath.sin(x).sum }
    end

    assert_equal(*totals)
    assert_includes Lazulite.stats, :interpreted
  end

  def test_fast_math_is_fixed_when_an_operation_is_recorded
    array = stored(SFloat.new(37).seq / 37)
    stored(NMath.exp(array))
    exact = NMath.exp(array)
    fast = Lazulite.with_options(fast_math: true) { NMath.exp(array) }

    assert_equal 0, counted { Lazulite.with_options(fast_math: true) { stored(exact) } }[:plan_misses]
    assert_equal 1, counted { stored(fast) }[:plan_misses]
    assert_close exact.to_a, fast, 1e-5
  end

  def test_the_command_reports_and_clears_the_cache
    Dir.mktmpdir do |folder|
      env = { "LAZULITE_CACHE_DIR" => folder, "LAZULITE_DEVICE" => "cpu" }

      assert_match(/^ruby .*^Devices.*#{folder}/m, run_ruby(COMMAND, env:))
      assert_match(/\ARemoved \d+ kernel/, run_ruby(COMMAND, "clear-cache", env:))
      assert_equal({ kernels: 0, bytes: 0 }, Lazulite.with_options(cache_dir: folder) { Lazulite.cache_usage })
    end
  end

  def test_the_command_fails_for_a_missing_device_or_a_bad_argument
    assert_includes run_ruby(COMMAND, env: { "LAZULITE_DEVICE" => "cuda:99" }, status: 1), "cuda:99"
    assert_includes run_ruby(COMMAND, "repot", status: 2), "usage"
  end
end
