# frozen_string_literal: true

module Lazulite
  # Arrays as text.
  class NArray
    @inspect_rows = 20
    @inspect_cols = 80

    class << self
      # How many lines, and characters to a line, +inspect+ shows; nil for all.
      def inspect_rows = self == NArray ? @inspect_rows : NArray.inspect_rows
      def inspect_cols = self == NArray ? @inspect_cols : NArray.inspect_cols

      def inspect_rows=(count)
        NArray.instance_variable_set(:@inspect_rows, count&.nonzero?)
      end

      def inspect_cols=(count)
        NArray.instance_variable_set(:@inspect_cols, count&.nonzero?)
      end
    end

    # It reads only the corner of the array that it shows.
    def inspect
      header = "#{self.class}#{"(view)" if Core.view?(self)}#shape=[#{shape.join(",")}]"
      return "#{header}(empty)" if Core.freed?(self)
      return header + (Core.view?(self) ? "[]" : "(empty)") if empty?

      "#{header}\n#{Printer.new(self, NArray.inspect_rows, NArray.inspect_cols)}"
    end

    # Nested Arrays of Strings, made with a pattern for Kernel#format.
    def format_to_a(pattern = nil)
      texts = Core.elements(self).map { |element| pattern ? pattern % element : Printer.text_of(element) }
      empty? ? texts : Nesting.nest(texts, shape)
    end
    alias format format_to_a
  end
end
