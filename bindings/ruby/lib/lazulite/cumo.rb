# frozen_string_literal: true

# Defines Cumo's classes on Lazulite, so that a program written for Cumo runs unchanged. Require it first.

if defined?(Cumo::NArray)
  raise LoadError, "lazulite/cumo cannot replace Cumo::NArray, which is already loaded. " \
                   'Require "lazulite/cumo" before "cumo/narray" and before any gem that uses it.'
end

require "lazulite"

# Cumo's namespace.
module Cumo
  # The version of Cumo whose API this is.
  VERSION = "0.5.9"

  Core = Lazulite.const_get(:Core)
  Conversion = Lazulite.const_get(:Conversion)
  private_constant :Core, :Conversion

  Core.define_cumo(self)
  Lazulite.const_get(:Family).complete(self)

  class << self
    # In compatible mode, elements and reductions are Ruby numbers, as in Numo. Each returns the mode before.
    def enable_compatible_mode = Core.set_compatible(true)
    def disable_compatible_mode = Core.set_compatible(false)
    def compatible_mode_enabled? = Core.compatible?
  end

  # How Cumo's environment variables say no.
  OFF = %w[OFF 0 NO].freeze
  private_constant :OFF

  enable_compatible_mode unless OFF.include?(ENV.fetch("CUMO_COMPATIBLE_MODE", "OFF"))

  # An element, or a reduction that leaves no axis, is an array of no dimensions. The methods that end
  # in _cpu wait for the device, and give a Ruby number in either mode.
  class NArray
    VERSION = Cumo::VERSION

    def aref_cpu(*subscripts) = Core.read(self, *subscripts)
    def extract_cpu = ndim.zero? ? Core.read(self) : self

    # Whether there was memory to give up.
    def free = !Core.view?(self) && !Core.freed?(self) && @borrowed_at != Core.writes(self) && Core.freed?(super)

    # Cumo borrows the bytes of a frozen String until the next write, so +free+ then leaves the array readable.
    def store_binary(string, offset = 0) = super.tap { @borrowed_at = Core.writes(self) if string.frozen? }
  end

  # An array of 0 and 1.
  class Bit
    def count_true_cpu(...) = on_host(count_true(...))
    def count_false_cpu(...) = on_host(count_false(...))
    alias count_cpu count_true_cpu
    alias count_1_cpu count_true_cpu
    alias count_0_cpu count_false_cpu

    private

    def on_host(count) = count.is_a?(NArray) ? count.extract_cpu : count
  end

  # Cumo's gemm computes in the class of its receiver, and has no empty products.
  module Gemm
    def gemm(other, ...)
      other = Conversion.cast(self.class, other, self)
      raise NArray::ShapeError, "gemm takes no empty array" if empty? || other.empty?

      super(other, ...)
    end
  end
  [SFloat, DFloat, SComplex, DComplex].each { |type| type.include(Gemm) }
  private_constant :Gemm

  # A device cannot hold Ruby's objects. The name is here for programs that list it among the classes.
  class RObject < NArray
    class << self
      def new(*) = raise(Lazulite::UnsupportedError, "Lazulite has no arrays of Ruby objects")
      alias [] new
      alias cast new
      alias zeros new
    end
  end

  # What "cumo/linalg" has.
  module Blas
    def self.gemm(left, ...) = left.gemm(...)
  end
end

require_relative "cumo/cuda"

$LOADED_FEATURES.push("cumo.rb", "cumo.so", "cumo/narray.rb", "cumo/narray/extra.rb", "cumo/cuda.rb", "cumo/linalg.rb")

# Many of Cumo's programs load Numo too. They get the real one if it is installed.
unless defined?(Numo::NArray) || (defined?(Gem) && Gem.find_files("numo/narray.rb").any?)
  $LOAD_PATH.push(File.expand_path("cumo/stand_ins", __dir__))
end
