# frozen_string_literal: true

module Cumo
  # Devices and memory, in CUDA's terms. They stand for the backend of Lazulite's default device, so a
  # program runs on OpenCL or the CPU too.
  module CUDA
    RuntimeError = Lazulite::DeviceError
    OutOfMemoryError = NoMemoryError

    # The functions of CUDA's runtime that Cumo has.
    module Runtime
      class << self
        def cudaGetDeviceCount = devices.size
        def cudaGetDevice = devices.index(Lazulite.device)
        def cudaDeviceSynchronize = Lazulite.sync

        def cudaSetDevice(id)
          Lazulite.device = devices.fetch(checked(id))
          nil
        end

        # Lazulite calls the driver with no runtime between, so both are the driver's; 0 if there is none.
        def cudaDriverGetVersion = Core.driver_version
        alias cudaRuntimeGetVersion cudaDriverGetVersion

        def cudaDeviceGetAttributes(attribute, id)
          device = devices.fetch(checked(id))
          (Core.device_attribute(attribute, id) if device.start_with?("cuda")) or
            raise CUDA::RuntimeError, "#{device} has no CUDA attribute #{attribute}"
        end

        private

        def devices
          backend = Lazulite.device[/\w+/]
          Lazulite.devices.select { |name| name.start_with?(backend) }
        end

        def checked(id)
          id.between?(0, devices.size - 1) ? id : raise(CUDA::RuntimeError, "there is no device #{id} among #{devices}")
        end
      end
    end

    # One of those devices, by its number.
    class Device
      # CUDA's attributes for the major and minor compute capability.
      CAPABILITY = [75, 76].freeze
      private_constant :CAPABILITY

      attr_reader :id

      def initialize(id = nil)
        @id = id || Runtime.cudaGetDevice
      end

      def use = Runtime.cudaSetDevice(id)
      def synchronize = Runtime.cudaDeviceSynchronize
      def compute_capability = CAPABILITY.map { |part| Runtime.cudaDeviceGetAttributes(part, id) }.join

      # New arrays go to this device until the block ends.
      def with
        previous = Device.new
        begin
          use
          yield
        ensure
          previous.use
        end
      end
    end

    # Lazulite always pools memory. Disabling the pool empties it, and it then fills again.
    module MemoryPool
      @enabled = !OFF.include?(ENV.fetch("CUMO_MEMORY_POOL", "ON"))

      class << self
        def enabled? = @enabled

        # Each returns the state before.
        def enable = enabled?.tap { @enabled = true }

        def disable
          free_all_blocks
          enabled?.tap { @enabled = false }
        end

        def free_all_blocks(_stream = nil) = Core.trim
        def used_bytes = Lazulite.stats[:bytes_in_use]
        def free_bytes = Lazulite.stats[:bytes_pooled]
        def total_bytes = Lazulite.stats.values_at(:bytes_in_use, :bytes_pooled).sum

        # The pool counts bytes alone, so what is free is one block.
        def n_free_blocks = free_bytes.positive? ? 1 : 0
      end
    end

    # Programs ask, and take their own way to convolutions.
    module CUDNN
      def self.available? = false
    end

    Cudnn = CUDNN
  end

  Cuda = CUDA
end
