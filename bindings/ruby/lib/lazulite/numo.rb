# frozen_string_literal: true

# Makes Numo's names stand for Lazulite's classes, so that a program or gem written for
# Numo::NArray runs unchanged. Require it first.

if defined?(Numo::NArray)
  raise LoadError, "lazulite/numo cannot replace Numo::NArray, which is already loaded. " \
                   'Require "lazulite/numo" before "numo/narray" and before any gem that uses it.'
end

require "lazulite"

# Numo's namespace.
module Numo
  Lazulite.const_get(:Family)::NAMES.each { |name| const_set(name, Lazulite.const_get(name)) }
end

$LOADED_FEATURES.push("numo/narray.rb", "numo/narray.so", "numo/narray/extra.rb")

# Programs ask whether Numo::Linalg is defined, so what stands in for other gems waits for their requires.
$LOAD_PATH.unshift(File.expand_path("stand_ins", __dir__))
