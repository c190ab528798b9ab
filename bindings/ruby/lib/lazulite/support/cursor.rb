# frozen_string_literal: true

module Lazulite
  # The elements of an array by flat position, for a loop whose block may write to the array.
  # One read brings them all, and serves until the array or a view of it is written.
  class Cursor
    def initialize(array)
      @array = array
      @writes = Core.writes(array)
      # An index view is gathered whole after each write, so its elements are reached in its source.
      @source = Core.selection(array)&.first
    end

    def [](position)
      return (@elements ||= Core.elements(@array))[position] if Core.writes(@array) == @writes

      @source ? @source[*indices[position]] : @array[position]
    end

    def []=(position, value)
      element = Core.round(value, @array.class)
      @source ? @source[*indices[position]] = element : @array[position] = element
    end

    private

    def indices = @indices ||= Layout.coordinates(@array).map { |along_axis| Core.elements(along_axis) }.transpose
  end
end
