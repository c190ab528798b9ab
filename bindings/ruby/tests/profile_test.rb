# frozen_string_literal: true

require_relative "helper"
require "json"
require "tmpdir"

class ProfileTest < LazuliteTest
  include OnDevice

  def kernels(profile) = profile.rows.select { |row| row[:kind] == "kernel" }

  def test_a_kernel_has_the_line_that_recorded_it
    array = stored(SFloat.new(1000).seq)
    line = nil
    profile = Lazulite.profile do
      3.times do |step|
        result, line = NMath.tanh((array * 0.9) + step), __LINE__ # rubocop:disable Style/ParallelAssignment
        Lazulite.eval(result)
      end
    end

    assert_equal([["mul_add_tanh", "#{__FILE__}:#{line}", 3, 6]],
                 kernels(profile).map { |row| row.values_at(:name, :where, :calls, :launches_saved) })
    assert_in_delta profile.wall_seconds, profile.parts.values.sum, profile.wall_seconds / 50
    assert_includes profile.to_s, "mul_add_tanh"
    assert_includes profile.inspect, profile.verdict
    assert_equal([Lazulite.device], profile.devices.map { |device| device[:name] })
  end

  def test_a_row_names_the_call_and_the_verdict_a_promotion
    single = stored(SFloat.new(128, 128).seq)
    double = stored(DFloat.new(128, 128).seq)
    profile = Lazulite.profile { Lazulite.eval(single * double) }

    assert_equal :promotion, profile.cause
    assert_includes profile.verdict, "profile_test.rb:#{__LINE__ - 3} (multiply)"
    profile = Lazulite.profile { Lazulite.eval(double.stddev(axis: 0)) }

    assert_equal ["stddev"], kernels(profile).map { |row| row[:call] }.uniq
    assert_nil profile.cause
  end

  def test_lines_inside_the_gem_are_never_named
    array = stored(DFloat.new(4, 4).seq)
    profile = Lazulite.profile { array.tap { |same| same.transpose.flatten[[1, 2]].median } }

    assert_equal ["#{__FILE__}:#{__LINE__ - 2}"], kernels(profile).map { |row| row[:where] }.uniq
  end

  def test_a_profile_of_nothing
    profile = Lazulite.profile { nil }

    assert_equal [:nothing, nil, []], [profile.bound, profile.where, kernels(profile)]
  end

  def test_regions_nest_and_end_when_their_block_raises
    name = "caf\u00e9 \"1\"\n"
    profile = Lazulite.profile do
      assert_equal 21, Lazulite.region(name) { Lazulite.region(:inner) { matrix.sum } }
      assert_raises(IndexError) { Lazulite.region(:inner) { matrix[9] } }
      Thread.new { Lazulite.region(:inner) { Lazulite.profile { matrix.sum } } }.join
    end
    regions = profile.rows.select { |row| row[:kind] == "region" }

    assert_equal({ name => 1, "inner" => 3 }, regions.to_h { |row| row.values_at(:name, :calls) })
    assert_includes JSON.parse(profile.trace)["traceEvents"].map { |event| event["name"] }, name
  end

  def test_a_trace_is_written_even_if_the_block_raises
    Dir.mktmpdir do |folder|
      assert_raises(IndexError) { Lazulite.profile(trace: "#{folder}/trace.json") { matrix[matrix.sum] } }
      refute_empty JSON.parse(File.read("#{folder}/trace.json"))["traceEvents"]
    end
  end

  def test_a_trace_that_cannot_be_written_loses_neither_the_profile_nor_the_blocks_error
    Dir.mktmpdir do |folder|
      path = "#{folder}/missing/trace.json"
      profile = nil

      assert_output("", /not written.*missing/) { profile = Lazulite.profile(trace: path) { matrix.sum } }
      assert_output("", /not written/) { assert_raises(IndexError) { Lazulite.profile(trace: path) { matrix[9] } } }
      assert_error(Errno::ENOENT, "missing") { profile.save_trace(path) }
    end
  end

  def test_an_unchanged_program_is_profiled_at_exit
    report = run_script("a = SFloat[1, 2]\np (a * 3 + 1).to_a", env: { "LAZULITE_PROFILE" => "1" })

    assert_includes report, "[4.0, 7.0]"
    assert_match(/mul_add .* -e:3$/, report)
  end

  def test_explain_draws_the_graph
    pending = NMath.tanh(stored(SFloat[1, 2]))

    assert_match(/\Adigraph.*tanh/m, Lazulite.explain(pending, format: :dot))
    assert_error(ArgumentError, ":dot") { Lazulite.explain(pending, format: :png) }
  end
end
