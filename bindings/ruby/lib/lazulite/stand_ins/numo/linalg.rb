# frozen_string_literal: true

Numo.const_set(:Linalg, Lazulite::Linalg) unless Numo.const_defined?(:Linalg, false)

module Lazulite
  module Linalg
    # Lazulite opens its own libraries when they are first needed, so a program's choice has no effect.
    module Loader
      class << self
        def libs = []
        def load_library(*, **) = true
        alias load_atlas load_library
        alias load_lapack load_library
        alias load_mkl load_library
        alias load_openblas load_library
      end
    end

    Autoloader = Loader
  end
end
