# frozen_string_literal: true

require "lazulite/numo"
require_relative "../../../../stand_ins/numo/narray/alt"
