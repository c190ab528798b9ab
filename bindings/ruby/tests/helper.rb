# frozen_string_literal: true

require "minitest/autorun"
require "open3"

# The tests' arrays are small, and are to reach the device.
ENV["LAZULITE_SMALL_WORK"] ||= "device"
# They test the compiled kernels, and count them.
ENV["LAZULITE_COMPILE"] ||= "wait"
require "lazulite"

# Ends a run with the line that scripts/test adds up.
class TotalsReporter < Minitest::StatisticsReporter
  def report
    super
    io.puts "#{count - failures - errors - skips} passed, #{failures + errors} failed, #{skips} skipped"
  end
end

def Minitest.plugin_totals_init(options) = reporter << TotalsReporter.new(options[:io], options)
Minitest.extensions << "totals"

# For tests of launches, kernels and errors on the device, whatever LAZULITE_SMALL_WORK says.
module OnDevice
  def run = Lazulite.with_options(small_work: :device) { super }

  def run_ruby(*arguments, env: {}, **options)
    super(*arguments, env: { "LAZULITE_SMALL_WORK" => "device", **env }, **options)
  end
end

class LazuliteTest < Minitest::Test
  include Lazulite

  NAN = Float::NAN
  INF = Float::INFINITY
  INTEGERS = [Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64].freeze
  NUMBERS = [*INTEGERS, SFloat, DFloat, SComplex, DComplex].freeze

  def matrix = Int32[[1, 2, 3], [4, 5, 6]]
  def cube = Int32.new(2, 3, 4).seq

  # Elements with no pattern, and the same in every run.
  def scattered(type, *shape)
    source = Random.new(shape.sum)
    parts = Array.new(2) { DFloat.cast(Array.new(shape.reduce(:*)) { source.rand - 0.5 }).reshape(*shape) }
    type.cast([SComplex, DComplex].include?(type) ? parts.first + (parts.last * 1i) : parts.first)
  end

  def adjoint(array) = array.swapaxes(-2, -1).conj

  def assert_array(type, expected, actual)
    assert_instance_of type, actual
    assert_values expected, actual
  end

  # Exact, with NaN equal to NaN.
  def assert_values(expected, actual)
    assert_equal comparable(expected), comparable(actual.to_a)
  end

  def assert_close(expected, actual, tolerance = 1e-12)
    assert_equal NArray.array_shape(expected), actual.shape
    expected.flatten.zip(actual.to_a.flatten) { |wanted, got| assert_operator (wanted - got).abs, :<=, tolerance }
  end

  def assert_near(expected, actual, tolerance = 1e-10) = assert_close(expected.to_a, actual, tolerance)

  def assert_error(type, text, &)
    assert_includes assert_raises(type, &).message, text
  end

  # How far each counter moves in the block.
  def counted
    before = Lazulite.stats
    yield
    Lazulite.stats.to_h { |name, value| [name, value - before[name]] }
  end

  # Runs what earlier tests left pending, with the errors in its data.
  def drain
    Lazulite.sync
  rescue IndexError, ZeroDivisionError, NArray::ValueError, NArray::OperationError, Linalg::LapackError
    retry
  end

  def stored(array) = array.tap { Lazulite.eval(array) }

  # What a new interpreter prints. It must exit with +status+.
  def run_ruby(*arguments, env: {}, status: 0)
    folders = $LOADED_FEATURES.filter_map { |path| path[%r{\A(.*)/lazulite(?:\.rb|/native\.so)\z}, 1] }
    output, ending = Open3.capture2e(env, RbConfig.ruby, *folders.map { |folder| "-I#{folder}" }, *arguments)
    assert_equal status, ending.exitstatus, output
    output
  end

  def run_script(source, env: {}) = run_ruby("-rlazulite", "-e", "include Lazulite\n#{source}", env:)

  private

  def comparable(value)
    return value.map { |item| comparable(item) } if value.is_a?(Array)

    value.is_a?(Float) && value.nan? ? :nan : value
  end
end
