# frozen_string_literal: true

require "lazulite/native"

require_relative "lazulite/npy"
require_relative "lazulite/profile"
require_relative "lazulite/runtime"

# The rules that many methods share.
require_relative "lazulite/support/axes"
require_relative "lazulite/support/conversion"
require_relative "lazulite/support/cursor"
require_relative "lazulite/support/family"
require_relative "lazulite/support/layout"
require_relative "lazulite/support/memory_view"
require_relative "lazulite/support/nesting"
require_relative "lazulite/support/powers"
require_relative "lazulite/support/printer"
require_relative "lazulite/support/reduction"
require_relative "lazulite/support/subscript"

# The methods of every array.
require_relative "lazulite/narray/binary"
require_relative "lazulite/narray/casting"
require_relative "lazulite/narray/creation"
require_relative "lazulite/narray/editing"
require_relative "lazulite/narray/inspection"
require_relative "lazulite/narray/iteration"
require_relative "lazulite/narray/joining"
require_relative "lazulite/narray/matrices"
require_relative "lazulite/narray/views"

# The methods of some kinds of element.
require_relative "lazulite/elements/arithmetic"
require_relative "lazulite/elements/comparisons"
require_relative "lazulite/elements/compensated_sum"
require_relative "lazulite/elements/complex_parts"
require_relative "lazulite/elements/covariance"
require_relative "lazulite/elements/floating"
require_relative "lazulite/elements/integral"
require_relative "lazulite/elements/logical"
require_relative "lazulite/elements/ordering"
require_relative "lazulite/elements/products"
require_relative "lazulite/elements/statistics"
require_relative "lazulite/elements/totals"

# The parts of Linalg.
require_relative "lazulite/linalg/bunch_kaufman"
require_relative "lazulite/linalg/eigenproblems"
require_relative "lazulite/linalg/factorisations"
require_relative "lazulite/linalg/linear_systems"
require_relative "lazulite/linalg/matrices"
require_relative "lazulite/linalg/matrix_products"
require_relative "lazulite/linalg/norms"
require_relative "lazulite/linalg/pivots"
require_relative "lazulite/linalg/singular_values"

require_relative "lazulite/linalg"
require_relative "lazulite/nmath"
require_relative "lazulite/pocketfft"

# The element classes get their methods here. All that is not named is private, and free to change.
module Lazulite
  Family.complete(self)
  private_constant(*(constants - Family::NAMES - %i[VERSION Linalg Pocketfft Profile DeviceError CompileError
                                                    UnsupportedError]))
end
