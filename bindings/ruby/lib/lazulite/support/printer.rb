# frozen_string_literal: true

module Lazulite
  # Lays out the first rows of an array, as Numo does.
  class Printer
    ELLIPSIS = "..."
    SEPARATOR = ", "

    # As C's %g writes it.
    def self.text_of(number)
      case number
      when Complex then format("%<real>g%<imag>+gi", real: number.real, imag: number.imag).downcase
      when Float then format("%g", number).downcase
      else number.to_s
      end
    end

    def initialize(array, row_limit, width)
      @array = array
      *@outer, @length = array.shape
      @row_count = @outer.reduce(1, :*)
      @shown = [@row_count, row_limit].compact.min
      @width = width
    end

    def to_s
      return Printer.text_of(Core.read(@array, 0)) if @array.ndim.zero?

      lines = corner.each_with_index.map { |row, number| line(row, number) }
      lines << " #{ELLIPSIS}" if @shown < @row_count
      lines.join("#{SEPARATOR}\n")
    end

    private

    # The rows shown, each cut to no fewer elements than can fit. Reading a view would compute all
    # of a pending array, and reading a copy computes just that.
    def corner
      columns = [@length, @width].compact.min
      bounds = @outer.each_index.map { |axis| [0, @shown.fdiv(@outer.drop(axis + 1).reduce(1, :*)).ceil, 1] }
      Core.elements(Core.slice(@array, [*bounds, [0, columns, 1]]).copy).each_slice(columns).first(@shown)
    end

    def line(row, number)
      opening = ("[" * depth(number)).rjust(@array.ndim)
      "#{opening}#{fitting(row).join(SEPARATOR)}#{"]" * depth(number + 1)}"
    end

    # How many brackets open before this row.
    def depth(number)
      1 + (1..@outer.size).count { |count| (number % @outer.last(count).reduce(:*)).zero? }
    end

    def fitting(row)
      used = 2 * @array.ndim
      texts = row.lazy.map { |element| Printer.text_of(element) }.take_while do |text|
        used += text.size + SEPARATOR.size
        !@width || used <= @width - ELLIPSIS.size
      end.to_a
      texts.size < @length ? [*texts, ELLIPSIS] : texts
    end
  end
end
