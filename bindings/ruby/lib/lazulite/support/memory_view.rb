# frozen_string_literal: true

module Lazulite
  # The formats of MemoryViews, which are those of Array#pack.
  module MemoryView
    FORMAT = /\A\|?(?<letter>[a-zA-Z])[_!]?(?<order>[<>])?[_!]?(?<pair>2|\k<letter>)?1?\z/
    FAMILIES = Ractor.make_shareable(
      { "csilqj" => [Int8, Int16, Int32, Int64], "CSILQJnNvV" => [UInt8, UInt16, UInt32, UInt64],
        "fFdDeEgG" => [SFloat, DFloat] }
    )
    PAIRS = { SFloat => SComplex, DFloat => DComplex }.freeze

    class << self
      # A copy of what +object+ exports; nil if it exports nothing.
      def read(object)
        format, item_size, shape, bytes = Core.read_memory_view(object)
        return unless format

        match = FORMAT.match(format)
        type = match && element_type(match, item_size)
        raise NArray::CastError, "no NArray class holds MemoryView items of format #{format.inspect}" unless type

        array = Core.from_bytes(type, shape, bytes, nil)
        foreign_order?(match, array) ? Core.mark_byte_swapped(array.swap_byte, false) : array
      end

      private

      def element_type(match, item_size)
        _, family = FAMILIES.find { |letters, _| letters.include?(match[:letter]) }
        size = match[:pair] ? item_size / 2 : item_size
        type = family&.find { |member| member::ELEMENT_BYTE_SIZE == size }
        return type unless match[:pair]

        PAIRS[type] if "fFdD".include?(match[:letter])
      end

      def foreign_order?(match, array)
        big = match[:order] == ">" || "nNgG".include?(match[:letter])
        little = match[:order] == "<" || "vVeE".include?(match[:letter])
        array.little_endian? ? big : little
      end
    end
  end
end
