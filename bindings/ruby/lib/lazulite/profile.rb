# frozen_string_literal: true

# Finding out why a program is slow.
module Lazulite
  Core.skip_frames_in("#{__dir__}/")

  class << self
    # Profiles the block, on every thread and device, and returns the Profile. With +trace+, a path,
    # it also writes a trace for Perfetto, even if the block raises. A trace that cannot be written
    # is a warning, so that the program's results survive.
    def profile(trace: nil)
      raise ArgumentError, "profile needs a block" unless block_given?

      profile = Core.start_profile
      begin
        yield
      ensure
        Core.stop_profile(profile)
        save_or_warn(profile, trace) if trace
      end
      profile
    end

    # Names the block's work in profiles, and returns what the block does.
    def region(name)
      Core.begin_region(String(name).encode(Encoding::UTF_8, invalid: :replace, undef: :replace))
      begin
        yield
      ensure
        Core.end_region
      end
    end

    private

    def save_or_warn(profile, path)
      profile.save_trace(path)
    rescue SystemCallError, IOError => e
      warn "lazulite: the trace was not written: #{e.message}"
    end
  end

  # Where the time of a block went. The extension gives it +report+, +trace+ and +save_trace+.
  class Profile
    # A few sentences, the same as a Symbol such as :host_reads, and the "file:line" to look at.
    def verdict = to_h[:verdict]
    def bound = to_h[:bound].to_sym
    def where = to_h[:where]

    # The first that the verdict names of :fallback, :reupload, :recast and :promotion, or nil.
    def cause = to_h[:cause]&.to_sym

    def wall_seconds = to_h[:wall_seconds]

    # Seconds by :user, :recording, :planning and so on. They add up to the wall time.
    def parts = to_h[:parts]

    # A Hash for each device, and for each kernel, product, transfer, fallback, region and line of work on the host.
    def devices = to_h[:devices]
    def rows = to_h[:rows]

    def to_h
      require "json"
      @to_h ||= JSON.parse(Core.profile_json(self), symbolize_names: true, freeze: true)
    end

    def to_s = report
    def inspect = "#<#{self.class} #{verdict}>"
  end
end
