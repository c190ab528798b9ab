# frozen_string_literal: true

require "lazulite/numo"
