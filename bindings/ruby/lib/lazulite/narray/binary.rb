# frozen_string_literal: true

module Lazulite
  # Arrays as bytes: in C order and the host's byte order, with Bit packed from the lowest bit up.
  class NArray
    # Marshal data is [version, shape, flags, bytes]. Version 1 is also Numo's.
    MARSHAL_VERSION = 1
    BYTE_SWAPPED_FLAG = 1
    HOST_IS_LITTLE_ENDIAN = [1].pack("s") == [1].pack("s<")
    private_constant :MARSHAL_VERSION, :BYTE_SWAPPED_FLAG, :HOST_IS_LITTLE_ENDIAN

    class << self
      def byte_size = self::ELEMENT_BYTE_SIZE

      # With no shape, a vector of as many elements as the string holds.
      def from_binary(string, shape = nil)
        string = String.try_convert(string) or raise TypeError, "from_binary takes a String"
        shape ||= (string.bytesize * 8 / self::ELEMENT_BIT_SIZE).nonzero?
        raise ArgumentError, "#{string.bytesize} bytes are too few for one element" unless shape

        new(shape).tap { |array| array.store_binary(string) }
      end
      alias from_string from_binary
    end

    def byte_size = ((size * self.class::ELEMENT_BIT_SIZE) + 7) / 8

    def to_binary
      bytes = Core.to_bytes(self)
      is_a?(Logical) ? [bytes].pack("b*") : bytes
    end
    alias to_string to_binary

    # Returns the number of bytes that it took.
    def store_binary(string, offset = 0)
      string = String.try_convert(string) or raise TypeError, "store_binary takes a String"
      if offset.negative? || string.bytesize - offset < byte_size
        raise ArgumentError, "shape #{shape} needs #{byte_size} bytes from offset #{offset} of #{string.bytesize}"
      end

      fill(decode(string.byteslice(offset, byte_size)))
      byte_size
    end

    def swap_byte
      swapped = is_a?(Logical) ? copy : decode(Core.to_bytes(reverse).reverse)
      Core.mark_byte_swapped(Core.deliver(swapped, self), !byte_swapped?)
    end

    def host_order? = !byte_swapped?
    def little_endian? = host_order? == HOST_IS_LITTLE_ENDIAN
    def network_order? = !little_endian?
    def to_host = host_order? ? self : swap_byte
    def to_swapped = byte_swapped? ? self : swap_byte
    def to_network = network_order? ? self : swap_byte
    def to_vacs = little_endian? ? self : swap_byte
    def hton = HOST_IS_LITTLE_ENDIAN ? swap_byte : self
    alias vacs_order? little_endian?

    def marshal_dump = [MARSHAL_VERSION, shape, byte_swapped? ? BYTE_SWAPPED_FLAG : 0, to_binary]

    def marshal_load(data)
      if (data in [Integer => version, *]) && version != MARSHAL_VERSION
        raise ArgumentError, "the NArray data has format version #{version}, and this gem reads #{MARSHAL_VERSION}"
      end
      unless (data in [MARSHAL_VERSION, Array => lengths, Integer => flags, String => bytes]) && fills?(bytes, lengths)
        raise ArgumentError, "the data of a #{self.class} is damaged"
      end

      loaded = self.class.from_binary(bytes, lengths)
      take_values(Core.mark_byte_swapped(loaded, flags.anybits?(BYTE_SWAPPED_FLAG)).to_host)
    end

    private

    # An array that has the shape already keeps its storage, which its views share.
    def take_values(loaded)
      return Core.become(self, loaded) unless Core.initialized?(self) && shape == loaded.shape

      Core.mark_byte_swapped(store(loaded.to_device(device)), false)
    end

    def fills?(bytes, lengths)
      lengths.size <= Core::MAX_RANK && lengths.all?(Integer) && lengths.all?(0..Int64::MAX) &&
        bytes.bytesize == (lengths.reduce(self.class::ELEMENT_BIT_SIZE, :*) + 7) / 8
    end

    def decode(bytes)
      Core.from_bytes(self.class, shape, is_a?(Logical) ? bytes.unpack1("b*").tr("01", "\0\1") : bytes, self)
    end
  end
end
