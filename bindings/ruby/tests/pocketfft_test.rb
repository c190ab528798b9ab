# frozen_string_literal: true

require_relative "helper"

class PocketfftTest < LazuliteTest
  # By the definition, along each axis in turn.
  def transform(signal)
    signal.shape.each_with_index.reduce(signal) do |partial, (length, axis)|
      steps = DFloat.new(length).seq
      partial.swapaxes(axis, -1).dot(NMath.exp(steps.outer(steps) * (-2i * Math::PI / length))).swapaxes(axis, -1)
    end
  end

  def test_complex_transforms
    { "" => [7], "2" => [3, 4], "n" => [2, 3, 5] }.each do |suffix, shape|
      signal = scattered(DComplex, *shape)

      assert_near transform(signal), Pocketfft.public_send("fft#{suffix}", signal)
      assert_near signal, Pocketfft.public_send("ifft#{suffix}", transform(signal))
    end
  end

  def test_real_transforms
    { "" => [6], "2" => [3, 4], "n" => [2, 3, 8] }.each do |suffix, shape|
      signal = scattered(DFloat, *shape)
      half = transform(signal)[false, 0..(shape.last / 2)]

      assert_near half, Pocketfft.public_send("rfft#{suffix}", signal)
      assert_near signal, Pocketfft.public_send("irfft#{suffix}", half)
    end
  end

  def test_results_are_in_double_precision
    [Int32, SFloat, SComplex].each do |type|
      assert_array DComplex, [3, -1], Pocketfft.fft(type[1, 2])
      assert_array DFloat, [1, 2], Pocketfft.irfft(type[3, -1])
    end
  end

  def test_convolution
    assert_close [4, 13, 22, 15], Pocketfft.fftconvolve(Int32[1, 2, 3], SFloat[4, 5])
    assert_close [[1, 3, 2], [3, 7, 4]], Pocketfft.fftconvolve(DFloat[[1, 2], [3, 4]], DFloat[[1, 1]])
    assert_close [1i, 1 + 2i, 2], Pocketfft.fftconvolve(DFloat[1, 2], SComplex[1i, 1])
    assert_array Int32, [6], Pocketfft.fftconvolve(Int32[2], Int32[3])
  end

  def test_the_signal_keeps_its_value
    half = stored(DComplex[[1, 2i, 3], [4, 5, 6i]])
    Pocketfft.irfft2(half.inplace).to_a

    assert_values [[1, 2i, 3], [4, 5, 6i]], half
  end

  def test_bad_signals
    [[1, 2], DFloat[], matrix].each { |signal| assert_raises(ArgumentError) { Pocketfft.fft(signal) } }
    assert_raises(ArgumentError) { Pocketfft.fftconvolve(matrix, cube) }
    assert_raises(ArgumentError) { Pocketfft.irfft(DComplex[1]) }
    assert_raises(NArray::CastError) { Pocketfft.rfft(DComplex[1, 2]) }
  end
end
