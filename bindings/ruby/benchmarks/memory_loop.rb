# frozen_string_literal: true

# The peak memory of a loop that leaves its garbage to the collector, and its time against the same
# loop when it frees every array by hand. The state is in a local variable, or in a long-lived object,
# where Ruby 3.1 needs full collections to free it. A third form reads an element in each step, so that
# no queue of work hides a collection.
#
#   ruby memory_loop.rb [STEPS [MEGABYTES...]]

require "lazulite"

STEPS = Integer(ARGV.fetch(0, 500))
MEGABYTES = ARGV.size > 1 ? ARGV.drop(1).map { |text| Integer(text) } : [4, 32, 64, 256]
ROUNDS = 3
MODEL = Struct.new(:state).new
Lazulite.set_option(:compile, "wait") # so that every step has its compiled kernel

def step(state, place, by_hand)
  values = [state, state * 0.9]
  values << (values.last + 0.1)
  values << Lazulite::NMath.tanh(values.last)
  values.pop.tap do |result|
    place == :read ? result[0] : Lazulite.eval(result)
    MODEL.state = result if place == :object
    values.each(&:free) if by_hand
  end
end

def microseconds_a_step(megabytes, place, by_hand)
  state = Lazulite::SFloat.new(megabytes << 18).rand
  state[0]
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  STEPS.times { state = step(state, place, by_hand) }
  state[0]
  (Process.clock_gettime(Process::CLOCK_MONOTONIC) - start) / STEPS * 1e6
ensure
  state&.free
end

puts "#{Lazulite.device}, Ruby #{RUBY_VERSION}; the median of #{ROUNDS} loops of #{STEPS} steps"
MEGABYTES.product(%i[local object read]).each do |megabytes, place|
  3.times { GC.start }
  Lazulite.reset_peak
  times = Array.new(ROUNDS) { [false, true].map { |by_hand| microseconds_a_step(megabytes, place, by_hand) } }
  collected, freed = times.transpose.map { |list| list.sort[ROUNDS / 2] }
  puts "#{megabytes} MB, #{place}: peak #{Lazulite.stats[:peak_bytes] >> 20} MB (bound #{(4 * megabytes) + 256}); " \
       "#{collected.round} us a step, #{freed.round} freeing by hand (#{((collected / freed) - 1).*(100).round}% more)"
end
