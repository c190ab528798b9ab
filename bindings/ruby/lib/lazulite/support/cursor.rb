# frozen_string_literal: true

module Lazulite
  # The elements of an index view by flat position, reached in its source.
  class Cursor
    def initialize(view)
      @view = view
      @source = Core.selection(view).first
    end

    def [](position) = Core.read(@source, *indices[position])

    def []=(position, value)
      @source[*indices[position]] = Core.round(value, @view.class)
    end

    private

    def indices = @indices ||= Layout.coordinates(@view).map { |along_axis| Core.elements(along_axis) }.transpose
  end
end
