# frozen_string_literal: true

require_relative "helper"
require "lazulite/cumo"
require "tmpdir"

# Programs written for Cumo.
class CumoTest < LazuliteTest
  Runtime = Cumo::CUDA::Runtime
  Pool = Cumo::CUDA::MemoryPool

  SCALARS = {
    ->(a) { a[1] } => 1.0, ->(a) { a.sum } => 11.0, ->(a) { a.prod } => 21.0, ->(a) { a.max } => 7.0,
    ->(a) { a.minmax.first } => 1.0, ->(a) { a.ptp } => 6.0, ->(a) { a.median } => 3.0, ->(a) { a[0..1].mean } => 2.0,
    ->(a) { a[0..1].var } => 2.0, ->(a) { a[1..1].rms } => 1.0, ->(a) { a.dot(a) } => 59.0, ->(a) { a.argmin } => 1,
    ->(a) { a.max_index } => 2, ->(a) { (a > 2).count_true } => 2, ->(a) { (a > 2).count_false } => 1,
    ->(a) { a[[2, 0]][0] } => 7.0, ->(a) { a.percentile(75) } => 5.0, ->(a) { a.kahan_sum } => 11.0
  }.freeze

  def test_elements_and_reductions_are_arrays_of_no_dimensions
    SCALARS.each do |compute, expected|
      result = compute.call(Cumo::DFloat[3, 1, 7])

      assert_kind_of Cumo::NArray, result
      assert_equal [[], expected.class, expected], [result.shape, result.extract_cpu.class, result.extract_cpu]
    end
  end

  def test_compatible_mode_gives_numbers
    refute Cumo.enable_compatible_mode
    SCALARS.each { |compute, expected| assert_operator expected, :eql?, compute.call(Cumo::DFloat[3, 1, 7]) }
  ensure
    Cumo.disable_compatible_mode
  end

  def test_the_environment_turns_compatible_mode_on
    outputs = %w[ON OFF].map do |value|
      run_ruby("-rlazulite/cumo", "-e", "p Cumo::Int32[1].sum.class", env: { "CUMO_COMPATIBLE_MODE" => value })
    end

    assert_equal ["Integer\n", "Cumo::Int64\n"], outputs
  end

  def test_dividing_by_a_sum_does_not_wait
    array = stored(Cumo::SFloat.ones(1 << 16))
    shares = nil

    assert_equal 0, counted { shares = stored((array / array.sum) + array[5]) }[:downloads]
    assert_in_delta 1 + (2.0**-16), shares.aref_cpu(0), 1e-7
  end

  def test_reading_on_the_host
    array = Cumo::Int32[[1, 2], [3, 4]]

    assert_equal [4, 3, 1, 10.0, 10, true], [array.aref_cpu(1, 1), (array > 1).count_true_cpu, (array > 1).count_0_cpu,
                                             Float(array.sum), Integer(array.sum), (array > 0).all?]
    assert_array Cumo::Int32, [1, 2], array.aref_cpu(0, true)
    assert_same array, array.extract_cpu
    assert_equal "Cumo::Int64#shape=[]\n10", array.sum.inspect
  end

  def test_an_element_is_a_view
    array = Cumo::Int32[1, 2]
    array[1].fill(7)

    assert_array Cumo::Int32, [1, 7], array
    assert_array Cumo::Int32, [7, 1], Cumo::NArray[array[1], array[0]]
  end

  def test_every_result_stays_among_cumos_classes
    array = Cumo::SFloat[[1, 2], [3, 4]]
    results = [array + 1, 1 - array, array > 1, (array > 1).where, array.sort_index, array.argsort, array.dot(array),
               array.concatenate(array), array.cov, array.triu_indices, array.map(&:-@), array[[1, 0], [0]], array.dup,
               (array * 1i).real, Cumo::Int32[1].bincount, Cumo::NMath.sqrt(2), Cumo::NMath.exp(Cumo::Int8[1]),
               Cumo::NArray[1, 2.5], Cumo::NArray[1..2], Cumo::NArray.cast(1), Cumo::NArray.vstack([[1], [2]]),
               Cumo::NArray.new_like([1]), Cumo::NArray.diag_indices(2, 2), Marshal.load(Marshal.dump(array))]

    assert_empty results.grep_v(Cumo::NArray)
    assert_equal [Cumo::DFloat, Cumo::SComplex], [Cumo::Int8::UPCAST[Float], Cumo::Complex32]
  end

  def test_the_families_mix_and_cast
    cumo = Cumo::SFloat[1, 2]

    assert_array Cumo::DFloat, [2, 3], DFloat[1, 1] + cumo
    assert_array SFloat, [1, 2], SFloat.cast(cumo)
    assert_array Cumo::SFloat, [3], Cumo::NArray.cast(SFloat[3])
    assert_equal [3.0, 2.0], [NArray.cast(cumo).sum, Linalg.det(cumo.diag)]
  end

  def test_gemm_keeps_the_class_of_its_receiver
    assert_array Cumo::SFloat, [[6]], Cumo::Blas.gemm(Cumo::SFloat[[1]], Cumo::DFloat[[2]], alpha: 3)
    assert_raises(Cumo::NArray::ShapeError) { Cumo::SFloat[[1]].gemm(Cumo::SFloat.new(1, 0)) }
    assert_raises(Cumo::NArray::CastError) { Cumo::SFloat[[1]].gemm(Cumo::SComplex[[1]]) }
  end

  def test_free_tells_whether_it_freed
    array = Cumo::SFloat[1, 2]

    assert_equal [false, true, false], [array.view.free, array.free, array.free]
    assert_raises(RuntimeError) { array.to_a }

    borrower = Cumo::UInt8.from_binary("\1\2")

    assert_equal [false, [1, 2], true], [borrower.free, borrower.to_a, borrower.fill(0).free]
  end

  def test_arrays_of_objects_are_refused
    assert_error(UnsupportedError, "Ruby objects") { Cumo::RObject[1] }
    assert_error(UnsupportedError, "Ruby objects") { Cumo::RObject.ones(1) }
  end

  def test_the_runtime_stands_for_the_default_backend
    id = Runtime.cudaGetDevice

    assert_equal(Lazulite.device, Cumo::CUDA::Device.new(id).with { Cumo::SFloat[1].device })
    assert_includes 0...Runtime.cudaGetDeviceCount, id
    assert_error(Cumo::CUDA::RuntimeError, "no device") { Runtime.cudaSetDevice(Runtime.cudaGetDeviceCount) }
    assert_error(Cumo::CUDA::RuntimeError, "no device") { Runtime.cudaSetDevice(-1) }
    refute_predicate Cumo::CUDA::CUDNN, :available?
  end

  def test_a_cuda_device_tells_its_capability_and_no_other_does
    if Lazulite.device.start_with?("cuda")
      assert_match(/\A\d{2,3}\z/, Cumo::CUDA::Device.new.compute_capability)
      assert_operator Runtime.cudaDriverGetVersion, :>=, 11_000
    else
      assert_error(Cumo::CUDA::RuntimeError, "no CUDA attribute") { Cumo::CUDA::Device.new.compute_capability }
    end
  end

  def test_the_pool_counts_and_gives_back
    drain
    GC.start
    array = Cumo::SFloat.new(1 << 20).seq * 2
    Lazulite.eval(array)
    Runtime.cudaDeviceSynchronize
    used = Pool.used_bytes
    array.free

    assert_operator used - Pool.used_bytes, :>=, 4 << 20
    assert_operator Pool.free_bytes, :>=, 4 << 20
    assert_equal [true, false, false], [Pool.disable, Pool.enabled?, Pool.enable]
    assert_operator Pool.free_bytes, :<, 4 << 20
  end

  def test_later_requires_are_harmless_and_numo_is_there
    assert_equal "[false, false, false]\n3\n", run_ruby("-w", "--disable-gems", "-rlazulite/cumo", "-e", <<~RUBY)
      p %w[cumo cumo/narray cumo/linalg].map { |feature| require feature }
      require "numo/narray"
      p Numo::Int32.cast(Cumo::Int32[1, 2]).sum
    RUBY
  end

  def test_an_installed_numo_is_left_to_the_program
    Dir.mktmpdir do |folder|
      Dir.mkdir("#{folder}/numo")
      File.write("#{folder}/numo/narray.rb", "puts :real")

      assert_equal "real\n", run_ruby("-I", folder, "-rlazulite/cumo", "-e", 'require "numo/narray"')
    end
  end

  def test_a_loaded_cumo_is_refused
    assert_includes run_ruby("-e", 'module Cumo; class NArray; end; end; require "lazulite/cumo"', status: 1),
                    "already loaded"
  end
end
