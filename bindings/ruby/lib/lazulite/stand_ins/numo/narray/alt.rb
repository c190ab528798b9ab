# frozen_string_literal: true

# numo-narray-alt is a fork of Numo with a few more methods, which Lazulite always has.
module Lazulite
  # How programs ask for the fork.
  class NArray
    ALTERNATIVE = true

    def self.alternative? = true
  end

  # The fork goes with numo-linalg-alt. Its solve warns of a singular matrix and gives the right sides
  # back, and Rumale's manifold learning relies on that.
  module Linalg
    def self.solve(a, b, **options)
      super
    rescue LapackError => e
      warn "lazulite: #{e.message}, so the result is not a solution"
      Matrices.cast(a, b).last.dup
    end
  end
end
