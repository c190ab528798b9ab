# frozen_string_literal: true

module Lazulite
  # Fourier transforms, with the functions and the rules of Numo::Pocketfft. Each runs over every axis,
  # in double precision. An inverse divides by the number of elements.
  module Pocketfft
    # The version of Numo::Pocketfft whose API this is.
    VERSION = "0.6.0"

    extend self # rubocop:disable Style/ModuleFunction

    def fft(a) = Core.fft(Signals.cast(DComplex, a, 1), nil)
    def fft2(a) = Core.fft(Signals.cast(DComplex, a, 2), nil)
    def fftn(a) = Core.fft(Signals.cast(DComplex, a), nil)
    def ifft(a) = Core.ifft(Signals.cast(DComplex, a, 1), nil)
    def ifft2(a) = Core.ifft(Signals.cast(DComplex, a, 2), nil)
    def ifftn(a) = Core.ifft(Signals.cast(DComplex, a), nil)

    # A last axis of n real elements gives n / 2 + 1 terms.
    def rfft(a) = Core.rfft(Signals.cast(DFloat, a, 1), nil)
    def rfft2(a) = Core.rfft(Signals.cast(DFloat, a, 2), nil)
    def rfftn(a) = Core.rfft(Signals.cast(DFloat, a), nil)

    # A last axis of m terms gives 2 * (m - 1) real elements.
    def irfft(a) = Core.irfft(Signals.cast(DComplex, a, 1), nil)
    def irfft2(a) = Core.irfft(Signals.cast(DComplex, a, 2), nil)
    def irfftn(a) = Core.irfft(Signals.cast(DComplex, a), nil)

    # The whole linear convolution.
    def fftconvolve(a, b)
      Signals.check(b, Signals.check(a).ndim)
      return a.view * b.view if a.size == 1 && b.size == 1

      lengths = a.shape.zip(b.shape).map { |pair| pair.sum - 1 }
      type, forward, back = [a, b].any?(ComplexParts) ? [DComplex, :fft, :ifft] : [DFloat, :rfft, :irfft]
      spectra = [a, b].map { |signal| Core.public_send(forward, Conversion.cast(type, signal), lengths) }
      Core.public_send(back, spectra.reduce(:*), lengths)
    end
  end

  # The arguments of Pocketfft's functions.
  module Signals
    class << self
      def cast(type, signal, ndim = nil) = Conversion.cast(type, check(signal, ndim))

      def check(signal, ndim = nil)
        raise ArgumentError, "a transform takes an NArray, not #{signal.class}" unless signal.is_a?(NArray)
        raise ArgumentError, "shape #{signal.shape} has nothing to transform" if signal.empty? || signal.ndim.zero?
        raise ArgumentError, "shape #{signal.shape} does not have #{ndim} dimensions" if ndim && signal.ndim != ndim

        signal
      end
    end
  end
end
